package dev.gpuagent.agent.remote;

import dev.gpuagent.model.SiteRules;
import java.util.List;

/** What {@code top} asks to see. It travels as a request's options. */
public record TopView(SiteRules rules, boolean byRange) {
  public String encode() {
    return String.join(
        "\n",
        Boolean.toString(byRange),
        String.join(",", rules.app()),
        String.join(",", rules.skip()));
  }

  public static TopView decode(String text) {
    String[] lines = (text + "\n\n").split("\n", -1);
    return new TopView(
        SiteRules.typed(List.of(lines[1].split(",", -1)), List.of(lines[2].split(",", -1))),
        Boolean.parseBoolean(lines[0]));
  }
}
