package dev.gpuagent.trace.merge;

import static dev.gpuagent.trace.model.Text.counted;

import dev.gpuagent.trace.analysis.Analysis;
import dev.gpuagent.trace.model.CommonClock;
import dev.gpuagent.trace.model.PartSink;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.model.SiteRules;
import dev.gpuagent.trace.model.Units;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.TraceWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes any number of parts into one trace, on the clock of the first. */
public final class Merger {
  private final ChunkWriter chunks;
  private final Chunking chunking;
  private final CommonClock clock = new CommonClock();
  private final Map<String, Host> hosts = new HashMap<>();
  private final Set<Long> recordings = new HashSet<>();

  /** A shared GPU's energy must be shared out anew, among the work of all its users. */
  private final Analysis analysis = new Analysis(SiteRules.DEFAULT);

  private long wallClockOffsetNs;
  private long disagreementNs;

  public Merger(ChunkWriter chunks) {
    this.chunks = chunks;
    chunking = new Chunking(chunks);
  }

  /** A failure to write, here or in the sink, is an {@link UncheckedIOException}. */
  public PartSink begin(ProcessInfo process) {
    if (recordings.isEmpty()) {
      wallClockOffsetNs = process.wallClockOffsetNs();
    }
    recordings.add(process.key());
    long shiftNs = clock.shiftFor(process);
    disagreementNs =
        Math.max(
            disagreementNs, Math.abs(process.wallClockOffsetNs() - shiftNs - wallClockOffsetNs));
    int nextMachine = hosts.size();
    Host host = hosts.computeIfAbsent(process.host(), name -> new Host(nextMachine));
    ProcessInfo moved = process.merged(shiftNs, wallClockOffsetNs);
    try {
      chunking.partBegins(moved.startNs());
      TraceWriter writer = new TraceWriter(chunks, moved, host.machine);
      return new MergedPart(moved, host, shiftNs, writer, chunking, analysis.begin(moved));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What was merged and how well it is aligned, in lines for a terminal. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s on %s, with %s."
            .formatted(
                counted(recordings.size(), "process", "processes"),
                counted(hosts.size(), "host", "hosts"),
                counted(
                    hosts.values().stream().mapToInt(host -> host.devices().size()).sum(),
                    "device",
                    "devices")));
    if (recordings.size() > hosts.size()) {
      lines.add("Processes of one host and boot share a monotonic clock, and are aligned exactly.");
      lines.add(
          "Their readings of the wall clock agree within " + Units.time(disagreementNs) + ".");
    }
    if (hosts.size() > 1) {
      lines.add("Hosts are aligned by their wall clocks, so only as well as those agree.");
      lines.add("A trace cannot show that error: `chronyc tracking` on each host does.");
    }
    return lines;
  }
}
