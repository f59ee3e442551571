package dev.gpuagent.trace.energy;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.trace.model.SensorInfo;
import dev.gpuagent.trace.model.SensorSample;
import java.util.List;
import java.util.Map;

/** Takes one device's operations and readings. It has no fit yet, so energy is always absent. */
public final class EnergyAttribution<K> {
  private String absentBecause = "energy is not attributed";

  public void operation(K account, String load, long startNs, long durationNs) {}

  public void sensor(SensorInfo info) {
    absentBecause = requireNonNullElse(info.absentBecause(), absentBecause);
  }

  public void sample(SensorSample sample) {}

  public DeviceEnergy<K> finish() {
    return new DeviceEnergy<>(absentBecause, null, 0, 0, 0, 0, Map.of(), List.of());
  }
}
