package dev.gpuagent.it.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CUPTI's times are the wall clock's, which NTP or an administrator may set at any moment. */
class ClockStepIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {3600, -3600})
  void costsNoKernelAndNoTime(int stepSeconds) {
    new Launch(folder, Steady.class)
        .onStandIn("cupti clock-step 1.5 " + stepSeconds)
        .agent()
        .run()
        .succeeded();

    Report report = Report.in(folder).exact();
    assertThat(report.countAt(Steady.class, "launch")).isEqualTo(Steady.LAUNCHES);
    // Only the kernel that ran across the step is as uncertain as the step's size.
    assertThat(report.gpuNs("spin"))
        .isCloseTo(Steady.LAUNCHES * Steady.KERNEL_NS, within(100_000L));
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE), "select max(ts) - min(ts) < 600e9 from gpu_slice"))
        .containsExactly("1");
  }
}
