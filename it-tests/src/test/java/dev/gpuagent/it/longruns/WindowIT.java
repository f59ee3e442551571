package dev.gpuagent.it.longruns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.Stepwise;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** When recording begins and ends. Times are only bounded from below, which load cannot upset. */
class WindowIT {
  private static final Duration WAIT = Duration.ofSeconds(3);

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL"})
  void delayCountsFromTheBindingsLoad(ClStack stack) throws InterruptedException {
    Launch launch = stack.launch(folder, Stepwise.class).agent("delay=3s", ClStack.SKIP);
    try (Running program = idleFor(WAIT, launch)) {
      long beforeLoadNs = System.nanoTime();
      program.await(
          "the trace", () -> !program.ask("1").isEmpty() && !Project.traces(folder).isEmpty());
      assertThat(since(beforeLoadNs)).isGreaterThan(WAIT);
      long total = Long.parseLong(program.ask("500"));
      assertThat(program.finish().succeeded().messages()).isEmpty();
      assertThat(Report.in(folder).whole().countAt(Stepwise.class, "launch"))
          .isBetween(500L, total);
    }
  }

  @Test
  void aProgramThatEndsWithinTheDelayLeavesNoTraceAndSaysSo() {
    Result run = new Launch(folder, Awkward.class, "plain").agent("delay=1h").run().succeeded();
    assertThat(run.out()).isEqualTo("result 200\n");
    assertThat(run.messages()).singleElement().asString().contains("there is no trace");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void durationFollowsTheDelayAndCountsFromTheBindingsLoad() throws InterruptedException {
    Launch launch = new Launch(folder, Stepwise.class).agent("delay=2s,duration=1s");
    try (Running program = idleFor(WAIT, launch)) {
      long beforeLoadNs = System.nanoTime();
      program.send("1").await("the recording's end", () -> !program.err().isEmpty());
      assertThat(since(beforeLoadNs)).isGreaterThan(WAIT);
      program.finish().succeeded();
    }
  }

  @Test
  void afterTheDurationTheTraceIsWholeAndTheProgramGoesOn() throws Exception {
    try (Running program = launchedWithin(WAIT)) {
      program.awaitOutput("report.html\n");
      String summary = program.err();
      byte[] trace = Files.readAllBytes(folder.resolve(Launch.TRACE));
      assertThat(Report.in(folder).whole().count("add")).isEqualTo(200);
      assertThat(program.ask("300")).isEqualTo("500");
      assertThat(program.finish().succeeded().err()).isEqualTo(summary);
      assertThat(folder.resolve(Launch.TRACE)).hasBinaryContent(trace);
    }
  }

  @Test
  void aDurationDoesNotKeepTheProgramAlive() {
    new Launch(folder, Awkward.class, "plain").agent("duration=1h").run().succeeded();
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(200);
  }

  /** A busy machine gets a longer duration, until the 200 launches fit into it. */
  private Running launchedWithin(Duration duration) {
    Running program =
        new Launch(folder, Stepwise.class).agent("duration=" + duration.toSeconds()).start();
    program.awaitOutput("ready\n");
    long beforeLoadNs = System.nanoTime();
    program.ask("200");
    if (since(beforeLoadNs).compareTo(duration) < 0) {
      return program;
    }
    program.close();
    return launchedWithin(duration.multipliedBy(2));
  }

  private static Running idleFor(Duration time, Launch launch) throws InterruptedException {
    Running program = launch.start().awaitOutput("ready\n");
    Thread.sleep(time.toMillis());
    return program;
  }

  private static Duration since(long startNs) {
    return Duration.ofNanos(System.nanoTime() - startNs);
  }
}
