package dev.gpuagent.model;

import org.jspecify.annotations.Nullable;

/**
 * Says what a device's power readings mean, before the first of them, or why there are none for
 * now. The latest one holds, as a sensor that fails may come back.
 *
 * @param instantWindowNs the time over which {@link Quantity#INSTANT_POWER} averages; 0 if unknown
 * @param averageWindowNs the same for {@link Quantity#AVERAGE_POWER}
 */
public record SensorInfo(
    Device device,
    long timeNs,
    long instantWindowNs,
    long averageWindowNs,
    @Nullable String absentBecause)
    implements Event {
  /** As it reads under another id of its device, and on another clock. */
  public SensorInfo on(Device other, long shiftNs) {
    return new SensorInfo(other, timeNs + shiftNs, instantWindowNs, averageWindowNs, absentBecause);
  }

  @Override
  public void visit(EventVisitor visitor) {
    visitor.on(this);
  }
}
