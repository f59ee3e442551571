package dev.gpuagent.agent.cli;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.analysis.lookup.Found;
import dev.gpuagent.analysis.lookup.IdSearch;
import dev.gpuagent.analysis.lookup.IdTimeline;
import dev.gpuagent.reports.CollapsedReport;
import dev.gpuagent.reports.CsvReport;
import dev.gpuagent.reports.HtmlReport;
import dev.gpuagent.reports.IdReport;
import dev.gpuagent.reports.JsonReport;
import dev.gpuagent.reports.PprofReport;
import dev.gpuagent.reports.TextReport;
import dev.gpuagent.reports.Weight;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code report}: one or many traces, in one of the formats. */
@Command(
    name = "report",
    description = "Show GPU time and energy by Java line, and what to change.",
    sortOptions = false)
final class ReportCommand extends ReportingCommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "TRACE",
      description = "Trace files, or folders of them.")
  private List<Path> traces = new ArrayList<>();

  @Option(
      names = "--all",
      description = "In text, go on past the first screen: every row, launch and finding.")
  private boolean all;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "text (default), json, csv, html, collapsed or pprof.")
  private @Nullable Format chosenFormat;

  @Option(
      names = "--by",
      paramLabel = "GROUP",
      description =
          "Split text or csv by host, process, device, stage, range, thread, kernel, caller, call or instance.")
  private @Nullable Grouping by;

  @Option(
      names = "--weight",
      paramLabel = "WEIGHT",
      description =
          "For collapsed and pprof: time (default), energy, bytes, count, idle, memory (at the peak) or live (memory at the end). With the last two, text and csv show only memory.")
  private Weight weight = Weight.TIME;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description =
          "Show one request by its trace id, or one instance of a range, as text or json.")
  private @Nullable String id;

  @Override
  public Integer call() throws IOException {
    Format format = Format.of(chosenFormat, file);
    if (format == Format.PPROF && file == null && Streams.isTerminal(1)) {
      throw wrongUsage("pprof is a binary format: add -o FILE");
    }
    Window window = window();
    if (id != null) {
      showOne(id, format, window);
      return 0;
    }
    Profile profile = analyse(inputs(traces), window);
    if (weight == Weight.ENERGY && !profile.hasEnergy()) {
      throw new IOException("no energy was measured in this trace: the text report says why");
    } else if (weight == Weight.IDLE && profile.diagnosed() == 0 && profile.operations() > 0) {
      throw new IOException("idle time has no stacks in this trace, as it has no timeline");
    }
    if (weight.isMemory() && profile.memory().lines().isEmpty()) {
      throw new IOException("no allocation was seen in this trace, so it tells nothing of memory");
    } else if (weight.isMemory() && format == Format.TEXT) {
      print(out -> TextReport.memory(profile, out));
    } else if (weight.isMemory() && format == Format.CSV) {
      print(out -> CsvReport.writeMemory(profile, by, out));
    } else {
      write(profile, format);
    }
    return 0;
  }

  private void showOne(String typed, Format format, Window window) throws IOException {
    if (format != Format.TEXT && format != Format.JSON) {
      throw wrongUsage("--id gives only text or json");
    } else if (!window.isAll() || by != null || weight != Weight.TIME) {
      throw wrongUsage("--id does not go with --from, --to, --by or --weight");
    }
    Inputs inputs = inputs(traces);
    IdSearch search = new IdSearch(typed);
    Analysis analysis = new Analysis(rules());
    inputs.read(process -> search.before(analysis.begin(process), process));
    Profile profile = analysis.result();
    if (search.hasFoundTooMany()) {
      throw new IOException("too many instances have the id '" + typed + "': use --by range");
    } else if (!search.hasFound()) {
      throw new IOException(
          "no request or other instance that used a GPU has the id '"
              + typed
              + (profile.omitted() > 0
                  ? "' here. Of the work that is not on the timeline, only the slowest ids are kept"
                  : "' here"));
    }
    IdTimeline timeline = new IdTimeline(search, profile, rules());
    inputs.read(timeline::begin);
    Found found = timeline.result();
    print(
        format == Format.JSON
            ? out -> IdReport.json(found, profile, out)
            : out -> IdReport.text(found, profile, all, out));
  }

  private void write(Profile profile, Format format) throws IOException {
    switch (format) {
      case TEXT ->
          print(
              all
                  ? out -> TextReport.full(profile, by, out)
                  : out -> TextReport.brief(profile, by, out));
      case JSON -> print(out -> JsonReport.write(profile, out));
      case CSV -> print(out -> CsvReport.write(profile, by, out));
      case HTML -> print(out -> HtmlReport.write(profile, out));
      case COLLAPSED -> print(out -> CollapsedReport.write(profile, weight, out));
      case PPROF -> writeBinary(out -> PprofReport.write(profile, weight, out));
    }
  }
}
