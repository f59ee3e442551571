package dev.gpuagent.analysis;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.totals.InstanceSums;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The instances of one range, and the GPU time of each.
 *
 * @param slowest the slowest first. Their times count as those of a {@link Window} do.
 */
public record InstanceRow(
    String range, long count, long gpuNs, Durations times, List<RangeInstance> slowest) {
  /** Takes the sums of each recording, with what to add to their times. */
  static InstanceRow of(String range, Map<InstanceSums, Long> shifts) {
    Histogram times = new Histogram(Distribution.BITS);
    List<RangeInstance> slowest = new ArrayList<>();
    shifts.forEach(
        (part, shiftNs) -> {
          times.add(part.times);
          part.slowest.forEach(instance -> instance.shifted(shiftNs).rankIn(slowest));
        });
    return new InstanceRow(
        RangePaths.shown(range),
        shifts.keySet().stream().mapToLong(part -> part.count).sum(),
        shifts.keySet().stream().mapToLong(part -> part.gpuNs).sum(),
        new Durations(times),
        slowest);
  }

  /** Only the operations of a benchmark have no ids. */
  public boolean isBenchmark() {
    return slowest.isEmpty();
  }
}
