package dev.gpuagent.it.longruns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Stepwise;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** While the program rests, so does the agent. Load can only make a thread wake less often. */
class RestIT {
  private static final int QUIET_SECONDS = 20;
  private static final int WATCHED_SECONDS = 4;

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "JNA"})
  void itsThreadsHardlyWakeAndMissNothingAfterwards(ClStack stack) throws InterruptedException {
    try (Running program =
        PoclLog.keptBy(stack.launch(folder, Stepwise.class)).agent(ClStack.SKIP).start()) {
      program.awaitOutput("ready").ask("300");
      Thread.sleep(1000L * QUIET_SECONDS);
      long startNs = System.nanoTime();
      Map<String, Long> before = sleeps(program);
      Thread.sleep(1000L * WATCHED_SECONDS);
      Map<String, Long> after = sleeps(program);
      double seconds = (System.nanoTime() - startNs) / 1e9;

      assertThat(after).containsKeys("gpuagent-totals", "gpuagent-idle");
      // The sampler also sleeps while the JVM takes a stack for it.
      after.forEach(
          (thread, count) ->
              assertThat((count - before.get(thread)) / seconds)
                  .as(thread)
                  .isLessThan(thread.equals("gpuagent-idle") ? 30 : 6));
      assertThat(program.ask("500")).isEqualTo("800");
      program.finish().succeeded();
    }
    Report report = Report.in(folder).whole();
    assertThat(report.countAt(Stepwise.class, "launch")).isEqualTo(800);
    assertThat(report.gpuNs("add")).isEqualTo(PoclLog.nanosecondsIn(folder, "add"));
  }

  private static Map<String, Long> sleeps(Running program) {
    Map<String, Long> sleeps = new TreeMap<>();
    for (File thread : new File("/proc/" + program.pid() + "/task").listFiles()) {
      String status = Project.read(thread.toPath().resolve("status"));
      if (status.startsWith("Name:\tgpuagent")) {
        sleeps.put(
            status.split("\\s")[1],
            Long.valueOf(status.split("\nvoluntary_ctxt_switches:\t")[1].split("\n")[0]));
      }
    }
    return sleeps;
  }
}
