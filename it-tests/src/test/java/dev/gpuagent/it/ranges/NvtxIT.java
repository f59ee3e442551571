package dev.gpuagent.it.ranges;

import static dev.gpuagent.it.ranges.NvtxChecks.WIDE;
import static dev.gpuagent.it.ranges.NvtxChecks.launchesByRange;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.service.Http;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A C library with NVIDIA's own NVTX, on the stand-in GPU. */
class NvtxIT {
  private static final Path TOOL = StagesLibrary.FOLDER.resolve("libtool.so");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"libstages.so", "libstages2.so"})
  void everyKindOfRangeHoldsItsWorkInNvtx3And2(String library) {
    Result run =
        StagesLibrary.launchWith(library, folder, NvtxProgram.class, "register", "tour")
            .onStandIn()
            .agent()
            .run();

    assertThat(run.succeeded().messages()).isEmpty();
    NvtxChecks.tour(Report.in(folder));
    assertThat(
            slices(
                "select name, depth, (select count(*) from slice c where c.parent_id = s.id and c.name ="
                    + " 'cuLaunchKernel') from slice s where category = 'range' order by ts"))
        .containsExactly(WIDE + "\t0\t1", "a/b\t0\t2", "model:registered\t1\t4", "model:a/b\t0\t0");
  }

  @Test
  void aPopClosesTheLatestRangeOfItsOwnDomain() {
    launch("register", "domains").agent().run().succeeded();

    assertThat(launchesByRange(Report.in(folder).whole())).isEqualTo(Map.of("model:late", 3L));
  }

  @Test
  void nestsWithGpuRangeBothWaysAndGoesWithAWrappedTask() {
    launch("nested").agent().run().succeeded();

    Report report = Report.in(folder).whole();
    assertThat(launchesByRange(report))
        .isEqualTo(
            Map.of(
                "request", 31L,
                "request/encode", 31L,
                "request/encode/layer", 14L,
                "request/encode/layer/matmul", 6L,
                "pool", 32L));
    assertThat(report.instances().get(0).gpuNs()).isEqualTo(31 * 10_000);
  }

  @Test
  void startedRangesOverlapAndEndOnAnyThread() {
    launch("overlapping").agent().run().succeeded();

    assertThat(launchesByRange(Report.in(folder).whole()))
        .isEqualTo(Map.of("first", 3L, "first/second", 2L, "second", 4L));
    assertThat(
            slices(
                "select b.ts > a.ts, b.ts < a.ts + a.dur, b.ts + b.dur - a.ts - a.dur > 20e6 from"
                    + " slice a, slice b where a.name = 'first' and b.name = 'second'"))
        .containsExactly("1\t1\t1");
  }

  @Test
  void rangesPastTheLimitsLeaveTheOthersRight() {
    launch("limits").agent().run().succeeded();

    Report report = Report.in(folder);
    assertThat(launchesByRange(report))
        .hasSize(33)
        .containsEntry("d", 3L)
        .containsEntry("d" + "/d".repeat(31), 1L)
        .containsEntry("x" + "\u00e9".repeat(101), 4L);
    assertThat(report.complete()).isTrue();
    assertThat(report.unrecorded()).as("too deep, and too many open").isEqualTo(8 + 6);
  }

  @Test
  void aStringThatFindsNoRoomIsAmongTheOthers() {
    launch("register", "register-many", "tour").agent().run().succeeded();

    assertThat(launchesByRange(Report.in(folder).whole())).containsEntry("a/b/model:(others)", 4L);
  }

  @Test
  void aFloodLeavesTheLinesExactAndIsAccountedFor() {
    launch("flood").agent().run().succeeded();

    Report report = Report.in(folder);
    assertThat(report.complete()).isTrue();
    assertThat(
            Stream.of("before", "flood", "after")
                .map(mark -> report.countAt(NvtxProgram.class, mark)))
        .containsExactly(7L, (long) NvtxProgram.FLOOD_LAUNCHES, 9L);
    assertThat(report.gpuNs("nothing")).isEqualTo(new Truth(folder).nanoseconds("nothing"));
    assertThat(launchesByRange(report)).containsEntry("before", 7L);
    assertThat(report.unrecorded())
        .isBetween(
            NvtxProgram.FLOOD * 9L / 10, (long) NvtxProgram.FLOOD - NvtxProgram.FLOOD_LAUNCHES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plugin one", "plugin open one"})
  void theFirstRangeMayComeFromAThreadThatAConstructorWaitsFor(String steps) {
    launch(steps.split(" ")).agent().run().succeeded();

    assertThat(launchesByRange(Report.in(folder).whole())).isEqualTo(Map.of("one", 1L));
  }

  @Test
  void aLibraryStillOpensOthersByItsOwnSearchPath() {
    assertThat(launch("neighbour", "one").agent().run().succeeded().out())
        .startsWith("opened true\n");
  }

  @Test
  void theMetricsHaveThem() {
    int port = Http.freePort();
    try (Running program =
        launch("register", "tour", "waiting").agent("prometheus=" + port).start()) {
      Pattern series =
          Pattern.compile(
              "(?m)^gpuagent_operations_total.*range=\"a/b/model:registered\".* 4(\\.0)?$");
      program.awaitOutput("waiting");
      program.await("the range's series", () -> series.matcher(Http.get(port, "/metrics")).find());
      program.finish().succeeded();
    }
  }

  @Test
  void theProgramAndItsChildrenSeeNoTool() {
    String alone = launch("one", "child").run().succeeded().out();

    assertThat(launch("one", "child").agent().run().succeeded().out())
        .isEqualTo(alone)
        .isEqualTo("push -2\npop -2\n0\n");
    assertThat(launchesByRange(Report.in(folder))).isEqualTo(Map.of("one", 1L));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ranges=off", "ranges=OTel + tests"})
  void theOptionTurnsItOffButNotGpuRange(String option) {
    launch("nested").agent(option).run().succeeded();

    assertThat(launchesByRange(Report.in(folder).whole()))
        .isEqualTo(Map.of("request", 31L, "request/layer", 14L));
  }

  @Test
  void leavesAToolAloneThatTheUserOrTheProgramChose() {
    for (Launch launch :
        List.of(
            launch("one").environment("NVTX_INJECTION64_PATH", TOOL),
            launch("choose-tool", "one").flags("-Dtool=" + TOOL))) {
      assertThat(launch.agent().run().succeeded().out()).startsWith("tool saw one\n");
      assertThat(launchesByRange(Report.in(folder).whole())).isEmpty();
    }
  }

  @Test
  void anAttachLeavesAToolAlone() {
    try (Running program =
        launch("choose-tool", "one", "waiting", "one", "done").flags("-Dtool=" + TOOL).start()) {
      assertThat(launchesByRange(record(program, "waiting", "done", ""))).isEmpty();
      assertThat(program.finish().succeeded().out().split("tool saw one")).hasSize(3);
    }
  }

  @Test
  void anAttachBeforeTheFirstUseSeesAllAndSoDoesTheNext() {
    try (Running program =
        launch("first", "register", "tour", "second", "tour", "third", "tour", "done").start()) {
      NvtxChecks.tour(record(program, "first", "second", ""));
      assertThat(launchesByRange(record(program, "second", "third", "ranges=off"))).isEmpty();
      NvtxChecks.tour(record(program, "third", "done", ""));
      program.finish().succeeded();
    }
  }

  @Test
  void anAttachAfterTheFirstUseLacksOnlyTheNamesThatWereRegisteredBefore() {
    try (Running program = launch("register", "tour", "waiting", "tour", "done").start()) {
      assertThat(launchesByRange(record(program, "waiting", "done", "").whole()))
          .isEqualTo(Map.of(WIDE, 1L, "a/b", 14L));
      program.finish().succeeded();
    }
  }

  private Report record(Running program, String from, String until, String options) {
    String trace = from + ".pftrace";
    program.awaitOutput(from);
    Command.gpuagent(folder, "attach", program.pid(), "-f", trace, "-o", options).run().succeeded();
    program.send("").awaitOutput(until);
    Command.gpuagent(folder, "stop", program.pid()).run().succeeded();
    return Report.in(folder, trace);
  }

  private Launch launch(String... steps) {
    return StagesLibrary.launch(
            folder, Stream.concat(Stream.of(NvtxProgram.class), Stream.of(steps)).toArray())
        .onStandIn();
  }

  private List<String> slices(String query) {
    return Perfetto.rows(folder.resolve(Launch.TRACE), query);
  }
}
