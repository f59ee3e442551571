package dev.gpuagent.it.energy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;

/** What must hold of a report's energy. */
final class EnergyChecks {
  private EnergyChecks() {}

  static Report read(Path folder) {
    return Report.in(folder).exact();
  }

  static void assertBalanced(Report report) {
    double sites = report.sites().stream().mapToDouble(Report.Site::energyJ).sum();
    double rest = report.devices().stream().mapToDouble(gpu -> gpu.idleJ() + gpu.otherJ()).sum();
    double total = report.devices().stream().mapToDouble(Report.Device::energyJ).sum();
    assertThat(sites + rest).isPositive().isCloseTo(total, withinPercentage(0.1));
  }

  /** The kernels of {@link Board} drew what its scenario says. */
  static void assertTruePowers(Report report) {
    assertBalanced(report);
    assertPower(report, "hot", Board.HOT_WATTS);
    assertPower(report, "cool", Board.COOL_WATTS);
  }

  static void assertPower(Report report, String kernel, double watts) {
    assertJoules(report.named(kernel).get(0), watts * report.gpuNs(kernel) / 1e9);
  }

  /** A starved sampler misses ticks. Then a site may be further off, if its error says so. */
  static void assertJoules(Report.Site site, double joules) {
    double tolerance = Math.min(0.2 * joules, Math.max(0.05 * joules, 1.5 * site.energyErrorJ()));
    assertThat(site.energyJ()).as("%s", site).isCloseTo(joules, within(tolerance));
  }
}
