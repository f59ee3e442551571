package dev.gpuagent.agent.cli;

import dev.gpuagent.trace.perfetto.PartSinks;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The traces that a command was given. Says on standard error what is amiss with them. */
final class Inputs {
  private static final long QUIET_NS = 500_000_000;

  final TraceSet traces;
  private final BaseCommand command;
  private final Set<String> told = new HashSet<>();
  private String progress = "";

  Inputs(BaseCommand command, List<Path> paths, @Nullable Path output) throws IOException {
    this.command = command;
    traces = new TraceSet(paths);
    traces.skipped().forEach(skipped -> command.warn("left out: " + skipped.getMessage()));
    for (Path file : traces.files()) {
      if (output != null && Files.exists(output) && Files.isSameFile(file, output)) {
        throw command.wrongUsage(
            "-o " + output + " is one of the traces to read: choose another file");
      }
    }
  }

  /** Shows how far a long read has come, on a terminal only, and leaves no mark. */
  void read(PartSinks sinks) throws IOException {
    boolean onTerminal = Streams.isTerminal(2);
    long startNs = System.nanoTime();
    List<String> warnings;
    try {
      warnings =
          traces.read(
              sinks,
              share -> {
                if (onTerminal && System.nanoTime() - startNs > QUIET_NS) {
                  show("Reading: " + (int) (100 * Math.min(1, share)) + "%");
                }
              });
    } finally {
      show(" ".repeat(progress.length()));
      show("");
    }
    warnings.stream().filter(told::add).forEach(command::warn);
  }

  private void show(String line) {
    if (!line.equals(progress)) {
      progress = line;
      command.err().append("\r").append(line).flush();
    }
  }
}
