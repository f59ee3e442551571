package dev.gpuagent.model;

/** A time in which the garbage collector stopped the program. */
public record GcPause(String collector, long startNs, long endNs) implements Event {
  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
