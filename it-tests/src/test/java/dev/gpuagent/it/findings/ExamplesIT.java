package dev.gpuagent.it.findings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The examples that are well made get no advice. */
class ExamplesIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"NBody", "MeteredNBody", "FixedHeat"})
  void openCl(String example) {
    Launch.example(folder, example).agent().run().succeeded();

    assertNoAdvice();
  }

  @Test
  void cuda() {
    String summary =
        Launch.example(folder, "CudaNBody")
            .onStandIn("kernel accelerate 2000 400")
            .agent()
            .run()
            .succeeded()
            .err();

    assertNoAdvice();
    assertThat(summary).contains("The run is bound by the kernel accelerate", "ncu ");
  }

  /** A busy machine makes true gaps. */
  private void assertNoAdvice() {
    Report report = Report.in(folder).whole();
    assertThat(report.sites()).isNotEmpty();
    assertThat(report.findings())
        .filteredOn(finding -> !finding.minor())
        .extracting(Report.Finding::rule)
        .isSubsetOf("idle-gap");
  }
}
