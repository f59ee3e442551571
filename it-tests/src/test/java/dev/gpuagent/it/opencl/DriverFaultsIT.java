package dev.gpuagent.it.opencl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Quirks;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.JoclTraps;
import dev.gpuagent.it.programs.Observant;
import dev.gpuagent.it.programs.Sites;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What has gone wrong for other profilers, on real drivers. */
class DriverFaultsIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "JOCL, plain, 200, 0",
    "LWJGL, plain, 200, 0",
    "JOCL, releasedEarly, 50, 0",
    "LWJGL, releasedEarly, 50, 0",
    "JOCL, asynchronous, 1, 81",
    "LWJGL, asynchronous, 1, 1",
    "JOCL_POCL7, asynchronous, 1, 81"
  })
  void releasesEachEventOnceAndNeverWaits(ClStack stack, String habit, long launches, long waits)
      throws IOException {
    String bare = stack.launch(folder, Awkward.class, habit).run().succeeded().out();
    assertThat(
            Quirks.under(stack.launch(folder, Awkward.class, habit), "")
                .agent()
                .run()
                .succeeded()
                .out())
        .isEqualTo(bare);
    assertThat(Quirks.in(folder)).isEqualTo(new Quirks(0, 1, waits, 0));
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(launches);
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select count(*) from slice where name = 'clWaitForEvents'"))
        .containsExactly("0");
  }

  @ParameterizedTest
  @EnumSource
  void namesKernelsWhoseHandlesAreReused(ClStack stack) {
    stack.launch(folder, Awkward.class, "reusedHandles").agent().run().succeeded();
    Report report = Report.in(folder).whole();
    assertThat(List.of(report.count("add"), report.count("blend"))).containsExactly(20L, 40L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0.0", "2.0.1", "2.0.2", "2.0.4", "2.0.5", "2.0.6"})
  void worksWithEveryJoclAndItsExceptions(String version) {
    Path jocl = Project.artifact("org.jocl:jocl:" + version);
    for (String exceptions : List.of("-Dexceptions=false", "-Dexceptions=true")) {
      String bare =
          new Launch(folder, JoclTraps.class).first(jocl).flags(exceptions).run().succeeded().out();
      Result run =
          new Launch(folder, JoclTraps.class)
              .first(jocl)
              .flags(exceptions)
              .agent()
              .run()
              .succeeded();
      assertThat(run.out()).contains("result 100").isEqualTo(bare);
      assertThat(run.messages()).isEmpty();
      Report report = Report.in(folder).whole();
      assertThat(report.count("add")).isEqualTo(100);
      assertThat(report.failedCalls())
          .extracting(Report.Failure::count)
          .containsExactlyInAnyOrder(100L, 1L);
    }
    String seen =
        new Launch(folder, Observant.class)
            .first(jocl)
            .flags("-Dexceptions=true")
            .run()
            .succeeded()
            .out();
    assertThat(
            new Launch(folder, Observant.class)
                .first(jocl)
                .flags("-Dexceptions=true")
                .agent()
                .run()
                .out())
        .contains("993")
        .isEqualTo(seen);
    assertThat(
            new Launch(folder, Awkward.class, "asynchronous")
                .first(jocl)
                .agent()
                .run()
                .succeeded()
                .out())
        .contains("result 1");
    assertThat(Report.in(folder).whole().count("read buffer")).isEqualTo(40);
  }

  @Test
  void countsGarbageTimestampsAsUntimed() {
    Quirks.under(new Launch(folder, Awkward.class, "overSeconds"), "garbage")
        .agent()
        .run()
        .succeeded();
    Report report = Report.in(folder);
    assertThat(report.count("add")).isEqualTo(160);
    assertThat(report.untimed()).isEqualTo(40);
    assertThat(report.gpuNs("add")).isLessThan(TimeUnit.HOURS.toNanos(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"submit-after-start", "slow-clock", "fast-clock"})
  void keepsWorkBetweenItsLaunchAndTheEndOfTheWait(String quirk) {
    Quirks.under(new Launch(folder, Awkward.class, "overSeconds"), quirk).agent().run().succeeded();
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select count(*), sum(g.ts < s.ts), sum(g.ts > (select ts + dur from slice where name = 'clFinish')) from flow join slice s on s.id = slice_out join gpu_slice g on g.id = slice_in"))
        .containsExactly("200\t0\t0");
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL"})
  void goesOnWhereTheDeviceRefusesProfiling(ClStack stack) {
    Result run =
        Quirks.under(stack.launch(folder, Awkward.class, "plain"), "no-profiling")
            .agent()
            .run()
            .succeeded();
    assertThat(run.out()).isEqualTo("result 200\n");
    assertThat(run.messages()).singleElement().asString().contains("refuses profiling");
    assertThat(Report.in(folder).untimed()).isEqualTo(201);
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL", "JOCL_POCL7", "JNA"})
  void exitsPastAnEventThatNeverCompletes(ClStack stack) {
    Result run = stack.launch(folder, Awkward.class, "stuck").agent().run().succeeded();
    assertThat(run.err()).contains("had not finished");
    Report report = Report.in(folder);
    assertThat(report.complete()).isFalse();
    assertThat(List.of(report.count("add"), report.untimed())).containsExactly(10L, 5L);
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "JNA"})
  void countsOnItsLineWhatWaitsPastTheBudget(ClStack stack) {
    stack.launch(folder, Awkward.class, "flood").agent("memory=1m", ClStack.SKIP).run().succeeded();
    Report report = Report.in(folder);
    assertThat(report.missing())
        .singleElement()
        .satisfies(missing -> assertThat(missing.reason()).contains("memory="));
    assertThat(report.at(Awkward.class, "launch"))
        .singleElement()
        .satisfies(
            site -> {
              assertThat(site.missing()).isGreaterThan(30_000).isEqualTo(report.untimed());
              assertThat(site.count() + site.missing()).isEqualTo(39_999);
            });
    assertThat(Command.gpuagent(folder, "report", Launch.TRACE).run().out())
        .contains("add [partial]");
  }

  @Test
  void memoryThatLiesInABufferCountsOnce() {
    assertThat(new Launch(folder, Views.class).agent().run().succeeded().out()).isEqualTo("0\n");
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE), "select cast(max(value) as int) from counter"))
        .containsExactly("4096");
    assertThat(Report.in(folder).failedCalls())
        .extracting(Report.Failure::call, Report.Failure::error)
        .containsExactly(tuple("clCreateSubBuffer", "CL_INVALID_VALUE"));
  }

  @Test
  void letsAProgramFailAsItWouldWithoutOpenCl() {
    Result bare = new Launch(folder, Sites.class).environment("OCL_ICD_VENDORS", folder).run();
    Result run =
        new Launch(folder, Sites.class).environment("OCL_ICD_VENDORS", folder).agent().run();
    assertThat(run.status()).isEqualTo(bare.status()).isEqualTo(1);
    assertThat(run.err()).startsWith(bare.err());
    assertThat(run.messages()).singleElement().asString().contains("no GPU work");
  }
}
