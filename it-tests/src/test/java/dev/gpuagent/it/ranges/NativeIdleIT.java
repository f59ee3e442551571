package dev.gpuagent.it.ranges;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A library that keeps the device idle for a second, in pieces of 20 ms. */
class NativeIdleIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "think, dev.gpuagent.it.ranges.Stages.think",
    "think-jna, com.sun.jna.Function.invokeVoid",
    "think-waited, dev.gpuagent.it.ranges.Stages.thinkOnThread",
    "think-alone, libstages.so"
  })
  void isCalledNativeCodeWithItsNameAndIsNotTheUsersToChange(String step, String entry) {
    Result run = record(step);

    Report report = Report.in(folder).whole();
    assertThat(report.idle().get(0))
        .extracting(Report.Idle::cause, Report.Idle::library)
        .containsExactly("native-code", "libstages.so");
    assertThat(report.idle().get(0).idleNs()).isGreaterThan(700_000_000);
    Report.Finding finding = report.findings().get(0);
    assertThat(finding.evidence()).contains("native code in libstages.so");
    assertThat(finding.advice()).startsWith("This time is inside " + entry + ".");
    assertThat(run.err()).contains("% native code");
    if (step.equals("think")) {
      assertThat(finding.site()).endsWith(Marks.line(WaitingProgram.class, "think"));
    }
  }

  @Test
  void aThreadOfTheLibrarysThatSleepsIsWaitingForWork() {
    record("sleep-alone");

    Report report = Report.in(folder).whole();
    assertThat(report.idle().get(0).cause()).isEqualTo("waiting-for-work");
    assertThat(report.findings()).noneMatch(finding -> finding.costNs() > 500_000_000);
  }

  @Test
  void theWaitForAStackIsTheProfilers() {
    record("stalled");

    assertThat(Report.in(folder).idle())
        .filteredOn(idle -> idle.cause().equals("profiler"))
        .anyMatch(idle -> idle.idleNs() > 300_000_000);
  }

  @Test
  void besideWorkThatIsNotTimedNoCauseIsGiven() {
    StagesLibrary.launch(folder, NvtxProgram.class, "one", "decompress", "one")
        .onStandIn("cuda 13")
        .agent()
        .run()
        .succeeded();

    Report report = Report.in(folder);
    assertThat(report.missing())
        .singleElement()
        .matches(each -> each.reason().contains("Decompress"));
    assertThat(report.idle()).extracting(Report.Idle::cause).containsExactly("unknown");
  }

  private Result record(String step) {
    return StagesLibrary.launch(folder, WaitingProgram.class, step)
        .onStandIn()
        .agent()
        .run()
        .succeeded();
  }
}
