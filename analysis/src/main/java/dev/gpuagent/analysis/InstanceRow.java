package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Usage;
import dev.gpuagent.model.totals.InstanceSums;
import dev.gpuagent.model.totals.UsageSums;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The instances of one range, and what each has used. */
public final class InstanceRow {
  private final String range;
  private final @Nullable Double watts;
  private final UsageSums used = new UsageSums(() -> new Histogram(Distribution.BITS));
  private final List<RangeInstance> slowest = new ArrayList<>();
  private long count;
  private long rangeNs;

  /** Of one measure. */
  public record Figures(Number sum, Number median, Number p99, Number max) {}

  /** Takes the range as it is shown, and the mean power of its work. */
  public InstanceRow(String range, @Nullable Double watts) {
    this.range = range;
    this.watts = watts;
  }

  /**
   * Takes the sums of each recording, with what to add to their times, and all the range's work.
   */
  static InstanceRow of(String path, Map<InstanceSums, Long> shifts, Totals work) {
    InstanceRow row = new InstanceRow(RangePaths.shown(path), work.meanWatts());
    row.rangeNs = work.gpuNs();
    shifts.forEach(
        (part, shiftNs) -> {
          row.count += part.count;
          row.used.add(part.usage);
          part.slowest.forEach(instance -> instance.shifted(shiftNs).rankIn(row.slowest));
        });
    return row;
  }

  public void add(InstanceTotals more) {
    count += more.count();
    used.add(more);
  }

  public String range() {
    return range;
  }

  public long count() {
    return count;
  }

  public long gpuNs() {
    return used.sum(Usage.GPU);
  }

  /** The share of its range's GPU time that is in no instance. */
  public double shareOutside() {
    return rangeNs <= gpuNs() ? 0 : 1 - (double) gpuNs() / (double) rangeNs;
  }

  /** The slowest first. Their times count as those of a {@link Window} do. */
  public List<RangeInstance> slowest() {
    return slowest;
  }

  /** Only the operations of a benchmark have no ids. */
  public boolean isBenchmark() {
    return slowest.isEmpty();
  }

  /** Null if it was not measured. */
  public @Nullable Figures figures(Usage usage) {
    Histogram histogram = used.each(usage);
    Durations amounts = histogram == null ? null : new Durations(histogram);
    Long median = amounts == null ? null : amounts.percentile(50);
    return amounts == null || median == null
        ? null
        : new Figures(
            used.sum(usage), median, requireNonNull(amounts.percentile(99)), amounts.max());
  }

  /** No sensor is quick enough for one instance, so each has its GPU time at the mean power. */
  public @Nullable Figures joules() {
    Figures time = figures(Usage.GPU);
    if (time == null || watts == null) {
      return null;
    }
    double perNs = watts / 1e9;
    return new Figures(
        perNs * time.sum.doubleValue(),
        perNs * time.median.doubleValue(),
        perNs * time.p99.doubleValue(),
        perNs * time.max.doubleValue());
  }
}
