package dev.gpuagent.agent.cli;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.trace.merge.Merger;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code merge}: many traces into one. */
@Command(name = "merge", description = "Make one Perfetto trace of many.", sortOptions = false)
final class MergeCommand extends BaseCommand {
  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "OUT",
      description = "The trace to write.")
  private Path output = Path.of("");

  @Parameters(
      arity = "1..*",
      paramLabel = "TRACE",
      description = "Trace files, or folders of them.")
  private List<Path> traces = new ArrayList<>();

  private List<String> summary = List.of();

  @Override
  public Integer call() throws IOException {
    Inputs inputs = new Inputs(this, traces, output);
    // What "-o *.pftrace" turns into, among others.
    if (Files.isRegularFile(output) && Files.size(output) > 0 && !output.startsWith("/dev")) {
      ProcessInfo header = TraceSet.headerOf(output);
      if (header == null || header.mergeShiftNs() == null) {
        throw wrongUsage("-o " + output + " exists and is not a merged trace: choose another file");
      }
    }
    OutputFile.write(output, out -> merge(inputs, out));
    String files = Text.counted(inputs.traces.files().size(), "file", "files");
    out().println(Text.printable("Merged " + files + " into " + output));
    summary.forEach(out()::println);
    return 0;
  }

  private void merge(Inputs inputs, OutputStream out) throws IOException {
    try (ChunkWriter chunks = new ChunkWriter(out)) {
      // A shared GPU's energy must be shared out anew, among the work of all its users.
      Analysis analysis = new Analysis(SiteRules.DEFAULT);
      Merger merger = new Merger(chunks, analysis::begin);
      inputs.read(merger);
      merger.appendEnergy(analysis.charges());
      summary = merger.summary();
    }
  }
}
