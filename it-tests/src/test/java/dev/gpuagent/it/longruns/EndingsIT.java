package dev.gpuagent.it.longruns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.CudaLoop;
import dev.gpuagent.it.programs.OnlyAtExit;
import dev.gpuagent.it.programs.Stepwise;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Every way in which a JVM ends. */
class EndingsIT {
  private static final String KERNELS = "select count(*) from gpu_slice where name = 'add'";
  private static final String ENDLESS = Long.toString(Long.MAX_VALUE);

  @TempDir Path folder;

  @Test
  void theTraceOpensAfterAKillInMidWork() {
    try (Running program = new Launch(folder, Stepwise.class).agent().start()) {
      program.awaitOutput("ready\n").send(ENDLESS).await("data", () -> traceBytes() > 100_000);
      assertThat(program.signal("KILL").awaitEnd().status()).isEqualTo(137);
    }
    Report report = Report.in(folder);
    assertThat(report.complete()).isFalse();
    assertThat(report.count("add")).isGreaterThan(500);
    assertThat(Perfetto.rows(trace(), KERNELS)).containsExactly("" + report.count("add"));
  }

  @ParameterizedTest
  @CsvSource({"halt, 3", "crash, 1"})
  void workReachesTheFileWithoutAnExitOrMoreWork(String ending, int status) {
    Launch launch = new Launch(folder, Stepwise.class).flags("-XX:-CreateCoredumpOnCrash");
    try (Running program = launch.agent().start()) {
      program.awaitOutput("ready\n").ask("200");
      program.await(
          "all launches", () -> traceBytes() > 0 && Report.in(folder).count("add") == 200);
      assertThat(program.send(ending).awaitEnd().status()).isEqualTo(status);
    }
    assertThat(Report.in(folder).complete()).isFalse();
    assertThat(Perfetto.rows(trace(), KERNELS)).containsExactly("200");
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL34_JDK25"})
  void systemExitKeepsItsStatusAndTheTrace(ClStack stack) {
    try (Running program = stack.launch(folder, Stepwise.class).agent().start()) {
      program.awaitOutput("ready\n").ask("200");
      assertEndedWell(program.send("exit").awaitEnd(), 3);
    }
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(200);
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "JOCL_JDK25", "LWJGL_POCL7"})
  void sigtermInMidWorkEndsTheTraceProperly(ClStack stack) {
    try (Running program = stack.launch(folder, Stepwise.class).agent().start()) {
      program.awaitOutput("ready\n").send(ENDLESS).await("data", () -> traceBytes() > 100_000);
      assertEndedWell(program.signal("TERM").awaitEnd(), 143);
    }
    Report report = Report.in(folder);
    assertLacksOnlyWorkInFlight(report);
    assertThat(Perfetto.rows(trace(), KERNELS)).containsExactly("" + report.count("add"));
  }

  @Test
  void sigtermInMidCudaWorkEndsTheTraceProperly() {
    long launches;
    try (Running program = new Launch(folder, CudaLoop.class).onStandIn().agent().start()) {
      program.awaitOutput("ready\n").await("work", () -> Long.parseLong(program.ask("")) > 100);
      launches = Long.parseLong(program.ask(""));
      assertEndedWell(program.signal("TERM").awaitEnd(), 143);
    }
    Report report = Report.in(folder);
    assertLacksOnlyWorkInFlight(report);
    assertThat(report.countAt(CudaLoop.class, "launch")).isGreaterThanOrEqualTo(launches);
  }

  @ParameterizedTest
  @CsvSource({"JOCL, 0", "JOCL, 143", "JOCL_JDK25, 143"})
  void recordsTheWorkOfAShutdownHook(ClStack stack, int status) {
    try (Running program =
        stack.launch(folder, Awkward.class, "workInShutdownHook").agent().start()) {
      program.awaitOutput("ready\n");
      Result run = status == 0 ? program.finish() : program.signal("TERM").awaitEnd();
      assertThat(run.out()).endsWith("result 200\n");
      assertEndedWell(run, status);
    }
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(200);
  }

  @Test
  void recordsAProgramWhoseBindingLoadsInAShutdownHook() {
    Result run = ClStack.LWJGL.launch(folder, OnlyAtExit.class).agent().run();
    assertEndedWell(run, 0);
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(200);
  }

  @Test
  void outlivesAProgramThatInterruptsEveryThread() {
    assertEndedWell(
        new Launch(folder, Awkward.class, "interruptsEveryThread").agent("duration=1h").run(), 0);
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(200);
  }

  /** A thread that goes on launching has work that the exit cannot wait for. */
  private static void assertLacksOnlyWorkInFlight(Report report) {
    assertThat(report.missing()).allMatch(missing -> missing.kind().equals("untimed"));
    assertThat(report.complete()).isEqualTo(report.untimed() == 0);
  }

  private static void assertEndedWell(Result run, int status) {
    assertThat(run.status()).as(run.err()).isEqualTo(status);
    assertThat(run.messages()).isEmpty();
    assertThat(run.err()).containsOnlyOnce("Trace: ");
  }

  private Path trace() {
    return folder.resolve(Launch.TRACE);
  }

  private long traceBytes() {
    return trace().toFile().length();
  }
}
