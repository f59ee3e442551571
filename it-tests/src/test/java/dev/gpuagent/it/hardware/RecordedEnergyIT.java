package dev.gpuagent.it.hardware;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fits the raw NVML readings that the hardware check recorded on an NVIDIA H200. */
class RecordedEnergyIT {
  @TempDir Path folder;

  /** The watts are the energy counter's mean while each kernel ran alone for 6 s. */
  @ParameterizedTest
  @CsvSource({"compute_bound, 444.2", "memory_bound, 435.0"})
  void aKernelDrawsInAMixWhatItDrewAlone(String kernel, double aloneWatts) {
    Report.Site site = report("h200-mix").named(kernel).get(0);
    double aloneJoules = aloneWatts * site.gpuNs() / 1e9;

    assertThat(site.energyJ())
        .isCloseTo(aloneJoules, withinPercentage(5))
        .isCloseTo(aloneJoules, within(site.energyErrorJ()));
  }

  /**
   * One reading here spans two ticks in 123 ms, and the fit blames a kernel that drew about the
   * idle 115 W.
   */
  @Test
  void aMisdatedReadingDoesNotMakeBriefWorkLookCertain() {
    Report.Site spin = report("h200-tour").named("spin").get(0);

    assertThat(spin.energyJ()).isCloseTo(115 * spin.gpuNs() / 1e9, within(spin.energyErrorJ()));
  }

  private Report report(String name) {
    return Report.in(
            folder, Project.TEST_CLASSES.resolve("dev/gpuagent/it/hardware/" + name + ".pftrace"))
        .whole();
  }
}
