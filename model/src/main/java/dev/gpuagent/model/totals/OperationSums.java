package dev.gpuagent.model.totals;

import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.Stretches;
import org.jspecify.annotations.Nullable;

/** The totals of one row's operations. */
public final class OperationSums implements Section.Sums<OperationSums> {
  public final Row row;
  public final Histogram durations;

  /** From the start of the Java call to the start of the operation. */
  public final Histogram delays;

  public final Geometries geometries;
  public final Sizes sizes;
  public long count;
  public long gpuNs;
  public long bytes;
  public long firstNs = Long.MAX_VALUE;
  public long lastNs = Long.MIN_VALUE;

  /** Their energy, for a part that has no readings any more. */
  public OperationTotals.@Nullable Energy stored;

  /** When they ran, if the table keeps that. */
  final Stretches busy = new Stretches();

  private final Folding folding;

  OperationSums(Row row, Folding folding) {
    this.row = row;
    this.folding = folding;
    durations = folding.newHistogram();
    delays = folding.newHistogram();
    geometries = new Geometries(folding);
    sizes = new Sizes(this, folding);
  }

  @Override
  public void add(OperationSums other) {
    sizes.add(other.sizes.totals());
    durations.add(other.durations);
    delays.add(other.delays);
    busy.addAll(other.busy);
    other.geometries.times().forEach(geometries::add);
    count += other.count;
    bytes += other.bytes;
    addTime(other.firstNs, other.lastNs, other.gpuNs);
  }

  @Override
  public long weight() {
    return gpuNs + count * folding.operationWeight;
  }

  void addTime(long startNs, long endNs, long busyNs) {
    gpuNs += busyNs;
    firstNs = Math.min(firstNs, startNs);
    lastNs = Math.max(lastNs, endNs);
  }

  OperationTotals toEvent() {
    return new OperationTotals(
        row.key(),
        row.thread(),
        bytes,
        durations.toDistribution(),
        delays.toDistribution(),
        busy.toList(),
        geometries.times(),
        sizes.totals(),
        stored);
  }
}
