package dev.gpuagent.it.harness;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;

/** What a process left. */
public record Result(int status, String out, String err) {
  public Result succeeded() {
    assertThat(status).as("exit status, with output:%n%s%n%s", out, err).isZero();
    return this;
  }

  /** Output whose lines are a name and a number. */
  public Map<String, Double> figures() {
    return out.lines()
        .map(line -> line.split(" "))
        .collect(toMap(words -> words[0], words -> Double.valueOf(words[1])));
  }

  /** The agent's one-line messages. */
  public List<String> messages() {
    return err.lines().filter(line -> line.startsWith("gpuagent: ")).toList();
  }
}
