package dev.gpuagent.model;

import java.util.List;
import java.util.Map;

/**
 * One instance of a range that has an id. {@link InstanceTotals} count it too. Totals keep only the
 * slowest.
 *
 * @param number what its calls carry on the timeline; 0 in older traces
 * @param endNs when the range, its tasks and its GPU work were all over
 * @param usage has only the GPU time in older traces
 */
public record RangeInstance(
    String range, String id, int number, long startNs, long endNs, Map<Usage, Long> usage)
    implements Event {
  /** So many are kept of each range. */
  public static final int SLOWEST = 5;

  public long gpuNs() {
    return usage.getOrDefault(Usage.GPU, 0L);
  }

  public RangeInstance shifted(long shiftNs) {
    return new RangeInstance(range, id, number, startNs + shiftNs, endNs + shiftNs, usage);
  }

  public RangeInstance in(String other) {
    return new RangeInstance(other, id, number, startNs, endNs, usage);
  }

  /** Adds it to a list of the slowest, if it is one of them. */
  public void rankIn(List<RangeInstance> slowest) {
    int place = slowest.size();
    while (place > 0 && slowest.get(place - 1).gpuNs() < gpuNs()) {
      place--;
    }
    slowest.add(place, this);
    if (slowest.size() > SLOWEST) {
      slowest.remove(SLOWEST);
    }
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
