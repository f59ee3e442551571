package dev.gpuagent.agent.cli;

import dev.gpuagent.model.SiteRules;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that choose call sites anew. */
final class SiteOptions {
  @Option(
      names = "--app",
      paramLabel = "PREFIX",
      split = ",",
      description = "Call sites are frames of classes under this prefix.")
  private List<String> app = new ArrayList<>();

  @Option(
      names = "--skip",
      paramLabel = "PREFIX",
      split = ",",
      description = "Frames under this prefix are never call sites.")
  private List<String> skip = new ArrayList<>();

  SiteRules rules() {
    return SiteRules.typed(app, skip);
  }
}
