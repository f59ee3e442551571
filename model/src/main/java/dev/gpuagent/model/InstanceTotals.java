package dev.gpuagent.model;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.Map;

/**
 * Finished instances of one range, which began between two times.
 *
 * @param usage has only the GPU time in older traces
 */
public record InstanceTotals(String range, long firstNs, long lastNs, Map<Usage, Spread> usage)
    implements Event {
  /** What all of them used, and how much each. */
  public record Spread(long sum, Distribution each) {}

  /** So many alike, which have used that much together. */
  public static InstanceTotals of(String range, long startNs, long count, Map<Usage, Long> sums) {
    Map<Usage, Spread> usage = new EnumMap<>(Usage.class);
    sums.forEach(
        (kind, sum) -> usage.put(kind, new Spread(sum, Distribution.of(sum / count, count))));
    return new InstanceTotals(range, startNs, startNs, usage);
  }

  public long count() {
    return requireNonNull(usage.get(Usage.GPU)).each.count();
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
