package dev.gpuagent.model;

/** A closed range, of any source. */
public record RangeSpan(JavaThread thread, String name, long startNs, long endNs) implements Event {
  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
