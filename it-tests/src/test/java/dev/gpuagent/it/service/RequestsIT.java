package dev.gpuagent.it.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranges that are handed to other threads, and their instances. */
class RequestsIT {
  private static final long UNIT_NS = 100_000;

  @TempDir static Path folder;
  private static Report report;
  private static String summary;

  @BeforeAll
  static void record() {
    summary =
        new Launch(folder, Handlers.class, "cuda")
            .on(Jdk.V21)
            .agent()
            .onStandIn()
            .run()
            .succeeded()
            .err();
    report = Report.in(folder).exact();
  }

  @Test
  void workCountsInTheRangesThatWereOpenWhereItWasSubmitted() {
    assertRanges(report);
    assertThat(report.count("spin")).isEqualTo(200 + 7 + 40);
  }

  @Test
  void eachRangeHasTheGpuTimePerInstance() {
    assertThat(report.instances())
        .extracting(Report.Instances::range, Report.Instances::count, row -> row.gpuNs() / UNIT_NS)
        .containsExactly(
            tuple("request", 100L, 100 + 5050 - 42 + 500L),
            tuple("virtual", 20L, 60L),
            tuple("batch", 1L, 15L),
            tuple("batch/item", 1L, 12L),
            tuple("refused", 1L, 0L));
    Report.Instances requests = report.instances().get(0);
    assertThat(requests.medianNs()).isCloseTo(52 * UNIT_NS, withinPercentage(1));
    assertThat(requests.p99Ns()).isCloseTo(101 * UNIT_NS, withinPercentage(1));
    assertThat(requests.slowest())
        .extracting(Report.Instance::id, one -> one.gpuNs() / UNIT_NS)
        .containsExactly(
            tuple("42", 501L),
            tuple("100", 101L),
            tuple(Handlers.AWKWARD_ID, 100L),
            tuple("98", 99L),
            tuple("97", 98L));
  }

  @Test
  void theTimesOfTheSlowestSelectItsWork() {
    Report.Instance slowest = report.instances().get(0).slowest().get(0);
    Report window = Report.in(folder, Launch.TRACE, "--from", slowest.from(), "--to", slowest.to());

    assertThat(window.count("spin")).isEqualTo(2);
    assertThat(window.gpuNs("spin")).isEqualTo(slowest.gpuNs());
    assertThat(window.instances().get(0).slowest()).containsExactly(slowest);
    assertThat(window.instances())
        .singleElement()
        .extracting(row -> List.of(row.count(), row.gpuNs() / UNIT_NS))
        .isEqualTo(List.of(1L, 501L));
    assertThat(window.estimated()).isFalse();
    assertThat(summary)
        .contains("--from " + slowest.from() + " --to " + slowest.to() + "  request 42");
    assertThat(
            Command.gpuagent(folder, "report", Launch.TRACE, "--by", "instance")
                .run()
                .succeeded()
                .out())
        .contains("\\u001b[2J")
        .doesNotContain("\033");
  }

  @Test
  void aMergedTraceAndPerfettoHaveThemToo() {
    Command.gpuagent(folder, "merge", "-o", "merged.pftrace", Launch.TRACE).run().succeeded();

    assertThat(Report.in(folder, "merged.pftrace").instances()).isEqualTo(report.instances());
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select name, extract_arg(arg_set_id, 'debug.id') from slice where category ="
                    + " 'instance' order by extract_arg(arg_set_id, 'debug.gpu_ns') desc limit 1"))
        .containsExactly("request\t42");
  }

  @Test
  void nativeInterceptionFollowsThemToo(@TempDir Path own) {
    ClStack.JNA
        .launch(own, Handlers.class, "opencl")
        .on(Jdk.V21)
        .agent("timeline=off")
        .run()
        .succeeded();
    Report below = Report.in(own).exact();

    assertRanges(below);
    assertThat(below.instances())
        .hasSize(5)
        .filteredOn(row -> !row.range().equals("refused"))
        .allSatisfy(
            row ->
                assertThat(below.groups().get("range"))
                    .extracting(Report.Group::name, Report.Group::gpuNs)
                    .contains(tuple(row.range(), row.gpuNs())));
  }

  @Test
  void withoutTheAgentTheTasksRunAllTheSame(@TempDir Path own) {
    assertThat(new Launch(own, Handlers.class, "cuda").on(Jdk.V21).onStandIn().run())
        .isEqualTo(new Result(0, "done\n", ""));
    assertThat(new Truth(own).operations()).isEqualTo(200 + 7 + 40);
  }

  /** This budget has room for a quarter of them, so they must finish while the queue stands. */
  @Test
  void aStalledQueueHoldsUpOnlyItsOwnRequest(@TempDir Path own) {
    new Launch(own, Stalled.class).agent("memory=1m").run().succeeded();

    Report stalled = Report.in(own).exact();
    assertThat(stalled.instances())
        .extracting(Report.Instances::range, Report.Instances::count, Report.Instances::gpuNs)
        .containsExactlyInAnyOrder(
            tuple("request", (long) Stalled.REQUESTS, stalled.gpuNs("add")),
            tuple("stalled", 1L, stalled.gpuNs("blend")));
  }

  /** Kept, the ids alone would take twice this heap. */
  @Test
  void aMillionIdsFitIntoASmallHeapAndASmallTrace(@TempDir Path own) {
    try (Running program =
        new Launch(own, Busy.class).agent("timeline=off").flags("-Xmx24m").start()) {
      assertThat(program.send("ids 1000000").finish().succeeded().messages()).isEmpty();
    }
    Report many = Report.in(own);

    assertThat(many.count("add")).isEqualTo(10_000);
    assertThat(many.exact().instances())
        .extracting(Report.Instances::range, Report.Instances::count, Report.Instances::gpuNs)
        .containsExactly(tuple("request", 1_000_000L, many.gpuNs("add")));
    assertThat(many.instances().get(0).slowest())
        .hasSize(5)
        .allMatch(one -> one.id().matches("0|.*00"));
    assertThat(own.resolve(Launch.TRACE).toFile().length()).isLessThan(1_000_000);
  }

  private static void assertRanges(Report actual) {
    assertThat(actual.groups().get("range"))
        .extracting(Report.Group::name, Report.Group::count)
        .containsExactlyInAnyOrder(
            tuple("request", 200L),
            tuple("batch", 4L),
            tuple("batch/item", 2L),
            tuple("batch/item/inner", 1L),
            tuple("virtual", 40L));
  }
}
