package dev.gpuagent.it.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Truth;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The figures of a line are exact with far more threads than cores. */
class CrowdIT {
  private static final long LAUNCHES = Crowd.THREADS * Crowd.LAUNCHES_EACH;

  @TempDir Path folder;

  /** The bursts are such that all that can be queued at once fits the budget. */
  @ParameterizedTest
  @CsvSource({"400, ''", "8, 'memory=1m,energy=off'"})
  void underOpenCl(int burst, String option) {
    PoclLog.keptBy(new Launch(folder, Crowd.class, "opencl", burst))
        .agent(option, ClStack.SKIP)
        .run()
        .succeeded();

    assertThat(exact("opencl").gpuNs("add")).isEqualTo(PoclLog.nanosecondsIn(folder, "add"));
  }

  @ParameterizedTest
  @CsvSource({"400, ''", "8, 'memory=1m,energy=off'"})
  void underCupti(int burst, String option) {
    cuda(burst).flags("-Xmx24m").agent(option).run().succeeded();

    assertThat(exact("cuda").gpuNs("nothing")).isEqualTo(new Truth(folder).nanoseconds("nothing"));
  }

  @Test
  void underCudaEvents() {
    cuda(8).agent("cupti=off", "memory=1m", "energy=off").run().succeeded();

    assertThat(exact("cuda").gpuNs("nothing"))
        .isGreaterThan(new Truth(folder).nanoseconds("nothing") * 9 / 10);
  }

  private Launch cuda(int burst) {
    return new Launch(folder, Crowd.class, "cuda", burst).onStandIn("kernel nothing 2 200");
  }

  private Report exact(String api) {
    Report report = Report.in(folder).exact();
    assertThat(report.countAt(Crowd.class, api + "-launch")).isEqualTo(LAUNCHES);
    assertThat(report.at(Crowd.class, api + "-copy"))
        .extracting(site -> site.count() + " " + site.bytes())
        .containsExactly(Crowd.THREADS + " " + Crowd.THREADS * Crowd.BYTES_EACH);
    return report;
  }
}
