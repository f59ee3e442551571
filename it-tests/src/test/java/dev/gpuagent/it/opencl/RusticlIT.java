package dev.gpuagent.it.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Tools;
import dev.gpuagent.it.programs.Stepwise;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Mesa 22's Rusticl stamps every command with 0, 1, 2 and 3. */
class RusticlIT {
  private static final String REASON = "the driver's timestamps are placeholders";

  @Test
  void workWithPlaceholderTimesIsCountedAndUntimed(@TempDir Path folder) {
    Result run;
    try (Running program =
        ClStack.JNA
            .launch(folder, Stepwise.class)
            .agent(ClStack.SKIP)
            .environment("OCL_ICD_VENDORS", Tools.fromConda("rusticl").resolve("vendors"))
            .environment("RUSTICL_ENABLE", "llvmpipe")
            .start()) {
      run = program.send("25").finish().succeeded();
    }
    assertThat(run.out()).isEqualTo("ready\n25\n");
    Report report = Report.in(folder);
    assertThat(report.missing()).containsExactly(new Report.Missing("untimed", REASON, 26));
    assertThat(report.sites()).allMatch(site -> site.count() == 0);
    assertThat(report.sites().stream().mapToLong(Report.Site::missing).sum()).isEqualTo(26);
    String[] told = {"No GPU work was timed.", "26 not measured: " + REASON};
    assertThat(run.err()).contains(told);
    assertThat(Command.gpuagent(folder, "report", Launch.TRACE, "--all").run().succeeded().out())
        .contains(told)
        .containsPattern(
            " 25 .* clEnqueueNDRangeKernel\\s+\\S+"
                + Pattern.quote(Marks.line(Stepwise.class, "launch")));
  }
}
