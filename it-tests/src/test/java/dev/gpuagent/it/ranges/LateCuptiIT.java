package dev.gpuagent.it.ranges;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A framework that brings its own CUPTI, on a machine without one. */
class LateCuptiIT {
  @TempDir Path folder;

  @Test
  void isTimedFromThenOn() {
    Result run = record("load", "own-cupti", "open", "register", "tour");

    assertThat(run.messages()).hasSize(2).last().asString().contains("from now on");
    NvtxChecks.tour(Report.in(folder));
  }

  @Test
  void isNotCompleteIfWorkMayHaveRunBefore() {
    record("one", "own-cupti", "register", "one");

    Report report = Report.in(folder);
    assertThat(report.count("nothing")).isEqualTo(1);
    assertThat(report.complete()).isFalse();
    assertThat(report.missing()).singleElement().matches(each -> each.reason().contains("before"));
  }

  private Result record(String... steps) {
    return StagesLibrary.launch(
            folder, Stream.concat(Stream.of(NvtxProgram.class), Stream.of(steps)).toArray())
        .flags("-Dcupti=" + Project.TARGET.resolve("standin/cuda-12/cupti/libcupti.so.12"))
        .onStandIn("cupti absent")
        .agent("cupti=" + folder)
        .run()
        .succeeded();
  }
}
