package dev.gpuagent.analysis.energy;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a device's energy went: the shares, plus idle, plus other, make the total. */
public record DeviceEnergy<K>(
    @Nullable String absentBecause,
    @Nullable String source,
    double totalJoules,
    double idleJoules,
    double otherJoules,
    long measuredNs,
    Map<K, EnergyShare> shares,
    List<String> warnings) {

  /** That of all shares together. */
  public double errorJoules() {
    return shares.values().stream()
        .reduce(EnergyShare::plus)
        .map(EnergyShare::errorJoules)
        .orElse(0.0);
  }
}
