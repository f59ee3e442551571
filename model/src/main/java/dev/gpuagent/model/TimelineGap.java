package dev.gpuagent.model;

/** A time in which the timeline lacks calls, and this many operations. The totals have them. */
public record TimelineGap(long startNs, long endNs, long operations) implements Event {
  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }

  @Override
  public long latestNs() {
    return endNs;
  }
}
