package dev.gpuagent.model;

/** Announces a device, in order of id and before any other event that names it. */
public record DeviceFound(Device device) implements Event {
  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
