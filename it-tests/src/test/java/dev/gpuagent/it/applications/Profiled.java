package dev.gpuagent.it.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.programs.Awkward;
import java.nio.file.Path;

/** What a run of {@link Awkward}'s "plain" must leave, however it was packed and started. */
final class Profiled {
  private Profiled() {}

  static void assertWhole(Result run, Path folder) {
    assertThat(run.succeeded().out()).endsWith("result 200\n");
    assertThat(run.messages()).isEmpty();
    assertTrace(folder);
  }

  static void assertTrace(Path folder) {
    Report report = Report.in(folder).whole();
    assertThat(report.countAt(Awkward.class, "launch")).as("%s", report.sites()).isEqualTo(200);
  }
}
