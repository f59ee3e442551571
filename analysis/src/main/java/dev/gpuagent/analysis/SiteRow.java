package dev.gpuagent.analysis;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.Work;
import dev.gpuagent.model.totals.Detail;
import dev.gpuagent.model.totals.OperationSums;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One row of the report: one kind of work, under one name, from one line. */
public final class SiteRow {
  /** The site is null for unattributed work, and when no stack was taken. */
  public record Label(@Nullable String site, OperationKind kind, String name) {}

  /** One row of a recording's table, which every total of a report is a sum of. */
  record Part(ProcessInfo process, String device, OperationSums sums, Totals totals) {
    Key key() {
      return sums.row.key();
    }
  }

  final List<Part> parts = new ArrayList<>(1);
  long missing;
  private final Label label;
  private final Totals totals = new Totals();

  SiteRow(Label label) {
    this.label = label;
  }

  void add(Part part) {
    parts.add(part);
    totals.add(part.totals);
  }

  /** How many operations were launched here but are not in the row's figures. */
  public long missing() {
    return missing;
  }

  /** How many of its operations a framework's own thread launched while this line waited. */
  public long inferred() {
    return parts.stream()
        .filter(part -> part.key().path().isInferred())
        .mapToLong(part -> part.totals.count())
        .sum();
  }

  public Label label() {
    return label;
  }

  public Totals totals() {
    return totals;
  }

  public Durations durations() {
    return merged(sums -> sums.durations);
  }

  /** From the start of the Java call to the start of the operation. */
  public Durations delays() {
    return merged(sums -> sums.delays);
  }

  public Map<CallPath, Totals> stacks() {
    Map<CallPath, Totals> stacks = new LinkedHashMap<>();
    parts.forEach(
        part -> stacks.computeIfAbsent(part.key().path(), path -> new Totals()).add(part.totals));
    return stacks;
  }

  /** Null if no geometry is known. */
  public @Nullable Launch launch() {
    Map<Geometry, Long> all = new LinkedHashMap<>();
    parts.forEach(
        part -> part.sums.geometries.times().forEach((each, ns) -> all.merge(each, ns, Long::sum)));
    Map.Entry<Geometry, Long> chief =
        all.entrySet().stream().max(Map.Entry.comparingByValue()).orElse(null);
    if (chief == null) {
      return null;
    }
    Part where =
        Collections.max(
            parts,
            Comparator.comparingLong(
                part -> part.sums.geometries.times().getOrDefault(chief.getKey(), -1L)));
    double share = totals.gpuNs() == 0 ? 1 : (double) chief.getValue() / totals.gpuNs();
    return new Launch(chief.getKey(), where.key().device(), share);
  }

  /** Of a copy or a fill. Null for other work, and where it took no time. */
  public @Nullable Double bytesPerSecond() {
    return label.kind.movesBytes() && totals.bytes() > 0 && totals.gpuNs() > 0
        ? Double.valueOf(1e9 * totals.bytes() / totals.gpuNs())
        : null;
  }

  /** False where its name stands for several: a graph, a library's span, or folded names. */
  boolean isOneKernel() {
    return timing() != Timing.SPAN
        && !label.name.equals(Work.GRAPH)
        && !label.name.endsWith(Work.COMMAND_BUFFER)
        && parts.stream().noneMatch(part -> Detail.NAMES.isFoldedIn(part.sums.row));
  }

  /** Without a geometry, as in the summary, it goes by the API that found the device. */
  public boolean isCuda() {
    Launch launch = launch();
    return launch != null
        ? launch.geometry().number(Geometry.REGISTERS) != null
        : parts.stream().allMatch(part -> part.key().device().isCuda());
  }

  public boolean ranOnCpu() {
    return parts.stream().anyMatch(part -> part.key().device().isCpu());
  }

  /** The least exact way, if the row's operations were timed in several. */
  public Timing timing() {
    return parts.stream()
        .map(part -> part.key().timing())
        .max(Comparator.naturalOrder())
        .orElse(Timing.DEVICE);
  }

  private Durations merged(Function<OperationSums, Histogram> times) {
    Histogram all = new Histogram(Histogram.MOST_BITS);
    parts.forEach(part -> all.add(times.apply(part.sums)));
    return new Durations(all);
  }
}
