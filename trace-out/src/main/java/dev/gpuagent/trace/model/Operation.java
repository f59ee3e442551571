package dev.gpuagent.trace.model;

import java.util.List;

/**
 * Work that a device did.
 *
 * @param durationNs the device's own end minus its start
 */
public record Operation(
    DeviceQueue queue, Work work, long startNs, long durationNs, List<Attribute> attributes) {

  /** Marks a time taken between two CUDA events, which includes some of the launch. */
  public static final Attribute TIMED_BY_EVENTS = Attribute.of("timing", "cuda_events");

  public long endNs() {
    return startNs + durationNs;
  }
}
