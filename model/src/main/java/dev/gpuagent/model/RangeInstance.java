package dev.gpuagent.model;

import java.util.List;

/**
 * One of the slowest instances of a range that was opened with an id. {@link InstanceTotals} count
 * it too.
 *
 * @param endNs when the range, its tasks and its GPU work were all over
 */
public record RangeInstance(String range, String id, long startNs, long endNs, long gpuNs)
    implements Event {
  /** So many are kept of each range. */
  public static final int SLOWEST = 5;

  public RangeInstance shifted(long shiftNs) {
    return new RangeInstance(range, id, startNs + shiftNs, endNs + shiftNs, gpuNs);
  }

  /** Adds it to a list of the slowest, if it is one of them. */
  public void rankIn(List<RangeInstance> slowest) {
    int place = slowest.size();
    while (place > 0 && slowest.get(place - 1).gpuNs < gpuNs) {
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
