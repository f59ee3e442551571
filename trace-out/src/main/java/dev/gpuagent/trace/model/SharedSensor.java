package dev.gpuagent.trace.model;

import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lets one process at a time speak for a device that several of them read. */
public final class SharedSensor {
  private final Map<Quantity, Long> latestNs = new EnumMap<>(Quantity.class);
  private @Nullable Object speaker;

  /** Whether this part's word on the sensor counts. */
  public boolean admitsInfo(Object part) {
    if (speaker == null) {
      speaker = part;
    }
    return speaker == part;
  }

  /** Whether this part's reading counts. The next speaker may lag behind the last one. */
  public boolean admitsSample(Object part, Quantity quantity, long timeNs) {
    if (!admitsInfo(part) || timeNs < latestNs.getOrDefault(quantity, Long.MIN_VALUE)) {
      return false;
    }
    latestNs.put(quantity, timeNs);
    return true;
  }

  public void leave(Object part) {
    if (speaker == part) {
      speaker = null;
    }
  }
}
