package dev.gpuagent.analysis.energy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

final class EnergyChecks {
  private EnergyChecks() {}

  static void assertBalanced(DeviceEnergy<?> energy) {
    assertThat(energy.absentBecause()).isNull();
    assertThat(energy.idleJoules()).isNotNegative();
    assertThat(energy.otherJoules()).isNotNegative();
    assertThat(energy.shares().values())
        .allMatch(share -> share.joules() >= 0 && Double.isFinite(share.errorJoules()));
    double sites = energy.shares().values().stream().mapToDouble(EnergyShare::joules).sum();
    assertThat(sites + energy.idleJoules() + energy.otherJoules())
        .isCloseTo(energy.totalJoules(), withinPercentage(0.1));
  }
}
