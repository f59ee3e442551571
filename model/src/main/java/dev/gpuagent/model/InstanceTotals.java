package dev.gpuagent.model;

/**
 * Finished instances of one range, which began between two times.
 *
 * @param times the GPU time of each
 */
public record InstanceTotals(
    String range, long firstNs, long lastNs, long gpuNs, Distribution times) implements Event {
  public InstanceTotals shifted(long shiftNs) {
    return new InstanceTotals(range, firstNs + shiftNs, lastNs + shiftNs, gpuNs, times);
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
