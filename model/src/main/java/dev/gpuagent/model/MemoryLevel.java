package dev.gpuagent.model;

/** The bytes that the program holds on a device, of those it allocated while recorded. */
public record MemoryLevel(Device device, long timeNs, long bytes) implements Event {
  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
