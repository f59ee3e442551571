package dev.gpuagent.model;

/**
 * Says that the calls which carry a number belong to an instance with another number: they were
 * made in one within it, or in a task of a request that was over.
 */
public record InstancePart(String id, int number, long startNs, long endNs) implements Event {
  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
