package dev.gpuagent.model;

/** One raw reading of a device's sensor. */
public record SensorSample(Device device, long timeNs, Quantity quantity, double value)
    implements Event {
  /** As it reads under another id of its device, and on another clock. */
  public SensorSample on(Device other, long shiftNs) {
    return new SensorSample(other, timeNs + shiftNs, quantity, value);
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }

  @Override
  public long latestNs() {
    return timeNs;
  }
}
