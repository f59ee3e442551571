package dev.gpuagent.agent.cli;

import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.Gate;
import dev.gpuagent.analysis.diff.Measure;
import dev.gpuagent.reports.DiffData;
import dev.gpuagent.reports.DiffMarkdown;
import dev.gpuagent.reports.DiffText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code diff}: what changed between two runs, and whether that is a regression. */
@Command(
    name = "diff",
    description = "Compare two runs, range by range and line by line.",
    sortOptions = false)
final class DiffCommand extends ReportingCommand {
  @Parameters(index = "0", paramLabel = "BEFORE", description = "A trace, or a folder of them.")
  private Path before = Path.of("");

  @Parameters(index = "1", paramLabel = "AFTER", description = "The same, from the later run.")
  private Path after = Path.of("");

  @Option(
      names = "--fail-over",
      paramLabel = "PERCENT",
      description = "Exit with 1 if a measure of --on grew by more.")
  private @Nullable String failOver;

  @Option(
      names = "--on",
      paramLabel = "MEASURE",
      split = ",",
      description =
          "What --fail-over gates: gpu and bytes (default; in each range), wall, host, memory or energy.")
  private @Nullable List<Measure> on;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "text (default), json, csv or markdown.")
  private @Nullable DiffFormat chosenFormat;

  @Option(
      names = "--by",
      paramLabel = "GROUP",
      description =
          "Also compare by host, process, device, stage, range, thread, kernel, caller or call.")
  private @Nullable Grouping by;

  @Override
  public Integer call() throws IOException {
    DiffFormat format = chosenFormat == null ? DiffFormat.of(file) : chosenFormat;
    if (format == null) {
      throw wrongUsage("diff writes text, json, csv or markdown");
    } else if (failOver == null && on != null) {
      throw wrongUsage("--on needs --fail-over, which gives the limit");
    } else if (on != null && on.isEmpty()) {
      throw wrongUsage("--on names no measure");
    } else if (by == Grouping.INSTANCE) {
      throw wrongUsage("diff compares instances under --by range");
    }
    Window window = window();
    Gate gate = failOver == null ? null : gate(failOver);
    Inputs earlier = inputs(List.of(before));
    Inputs later = inputs(List.of(after));
    Diff diff = Diff.of(analyse(earlier, window), analyse(later, window), by, gate);
    switch (format) {
      case JSON -> print(out -> DiffData.json(diff, out));
      case CSV -> print(out -> DiffData.csv(diff, out));
      case MARKDOWN -> print(out -> DiffMarkdown.write(diff, out));
      case TEXT -> print(out -> DiffText.write(diff, out));
    }
    if (format != DiffFormat.TEXT || file != null) {
      DiffText.verdict(diff, err());
    }
    return diff.failed() ? 1 : 0;
  }

  private Gate gate(String percent) {
    if (!percent.strip().matches("(\\d+\\.?\\d*|\\.\\d+)%?")) {
      throw wrongUsage("--fail-over takes a percentage such as 10, not '" + percent + "'");
    }
    Set<Measure> measures = on == null ? Gate.BY_RANGE : Set.copyOf(on);
    return new Gate(Double.parseDouble(percent.replace("%", "")), measures);
  }
}
