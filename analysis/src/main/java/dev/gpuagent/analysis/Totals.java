package dev.gpuagent.analysis;

import dev.gpuagent.analysis.energy.EnergyShare;
import dev.gpuagent.model.totals.OperationSums;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sum of some device operations. */
public final class Totals {
  private long count;
  private long gpuNs;
  private long bytes;
  private long firstNs = Long.MAX_VALUE;
  private long lastNs = Long.MIN_VALUE;
  private @Nullable EnergyShare energy;

  Totals() {}

  Totals(OperationSums sums, long shiftNs, @Nullable EnergyShare energy) {
    count = sums.count;
    gpuNs = sums.gpuNs;
    bytes = sums.bytes;
    if (sums.firstNs <= sums.lastNs) {
      firstNs = sums.firstNs + shiftNs;
      lastNs = sums.lastNs + shiftNs;
    }
    this.energy = energy;
  }

  public static Totals sum(Iterable<Totals> parts) {
    Totals sum = new Totals();
    parts.forEach(sum::add);
    return sum;
  }

  void add(Totals part) {
    count += part.count;
    gpuNs += part.gpuNs;
    bytes += part.bytes;
    firstNs = Math.min(firstNs, part.firstNs);
    lastNs = Math.max(lastNs, part.lastNs);
    if (part.energy != null) {
      energy = energy == null ? part.energy : energy.plus(part.energy);
    }
  }

  List<EnergyShare.Tie> chiefTies() {
    return energy == null ? List.of() : energy.chiefTies();
  }

  public long count() {
    return count;
  }

  public long gpuNs() {
    return gpuNs;
  }

  public long bytes() {
    return bytes;
  }

  /** From the first operation's start to the last one's end. */
  public long spanNs() {
    return lastNs > firstNs ? lastNs - firstNs : 0;
  }

  /** Null where energy was not measured, as for the next two. */
  public @Nullable Double joules() {
    return energy == null ? null : energy.joules();
  }

  public @Nullable Double errorJoules() {
    return energy == null ? null : energy.errorJoules();
  }

  public @Nullable Double meanWatts() {
    return energy == null || gpuNs == 0 ? null : energy.joules() * 1e9 / gpuNs;
  }
}
