package dev.gpuagent.it.findings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdleGapIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "java-code, after, Java code between, before",
    "gc-pause, after, garbage collection between, before",
    "compiling, compiling, compiling in clBuildProgram at, compiling",
    "blocking-call, blocking-call, blocked in clWaitForEvents at, blocking-call",
  })
  void theCauseIsNamedOnItsLine(String cause, String mark, String words, String firstMark) {
    Report report = record(new Launch(folder, Interlude.class, cause, "slow"));

    assertThat(report.findings())
        .filteredOn(finding -> finding.evidence().contains("time: " + words))
        .anySatisfy(
            finding -> {
              assertThat(finding.rule()).isEqualTo("idle-gap");
              assertThat(finding.site()).endsWith(line(mark));
              assertThat(finding.evidence()).containsSubsequence(words, line(firstMark));
              assertThat(finding.costNs()).isCloseTo(longest(report, cause), withinPercentage(1));
            });
    assertThat(later(report).stream().mapToLong(Report.Idle::idleNs).sum())
        .as("the causes add up to the gap")
        .isEqualTo(number("select max(ts) - min(ts + dur) from gpu_slice"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"java-code", "gc-pause", "compiling", "blocking-call"})
  void theSameCodeBesideARunningKernelIsNoFinding(String cause) {
    Report report = record(new Launch(folder, Interlude.class, cause, "fixed"));

    assertThat(report.gpuNs("hold")).isGreaterThan(Interlude.AT_LEAST_NS);
    // The kernel that keeps the device busy is a single work-item.
    assertThat(report.findings())
        .filteredOn(finding -> !finding.rule().equals("small-grid"))
        .allMatch(finding -> finding.evidence().contains("at start-up"));
    assertThat(later(report)).extracting(Report.Idle::cause).containsExactly("launch-delay");
  }

  @Test
  void theTimeBeforeTheFirstOperationCountsAndReachesTheSummary() {
    String summary =
        new Launch(folder, Interlude.class, "java-code", "fixed", "compile-first")
            .agent()
            .run()
            .succeeded()
            .err();

    assertThat(summary).containsPattern("\\d\\. idle-gap, .*" + Pattern.quote(line("compiling")));
    assertThat(summary.replaceAll("\\s+", " "))
        .contains("at start-up, compiling in clBuildProgram", "Save the compiled binary");
    assertThat(
            Report.in(folder).idle().stream()
                .filter(Report.Idle::startUp)
                .mapToLong(Report.Idle::idleNs)
                .sum())
        .isEqualTo(
            number(
                "select (select min(ts) from gpu_slice) - min(ts) from slice where category in ('compile', 'allocate', 'launch', 'other')"));
  }

  @Test
  void theGapBeforeUnattributedWorkIsNotBlamedOnALine() {
    Report report = record(new Launch(folder, UnseenLaunch.class).onStandIn());

    assertThat(later(report))
        .extracting(Report.Idle::cause, Report.Idle::site)
        .containsExactly(tuple("unknown", null));
    assertThat(report.findings()).allMatch(finding -> finding.evidence().contains("at start-up"));
  }

  @ParameterizedTest
  @CsvSource({
    "V17, G1, G1 Old Generation",
    "V17, Serial, MarkSweepCompact",
    "V25, G1, G1 Old Generation",
    "V25, Parallel, PS MarkSweep",
  })
  void pausesLieInTheGapOnTheTimeline(Jdk jdk, String collector, String name) {
    collectGarbage(jdk, collector);

    long logged = gcLog().lines().filter(line -> line.contains("Pause Full (System.gc())")).count();
    assertThat(
            number(
                """
                select count(*) from slice join track on track.id = slice.track_id
                where track.name = 'GC pauses' and category = 'gc' and slice.name = '%s'
                  and ts + dur / 2 > (select min(ts + dur) from gpu_slice)
                  and ts + dur / 2 < (select max(ts) from gpu_slice)"""
                    .formatted(name)))
        .isPositive()
        .isEqualTo(logged);
  }

  @ParameterizedTest
  @CsvSource({"V17, Z", "V25, Z", "V25, Shenandoah"})
  void aConcurrentCycleIsNoPause(Jdk jdk, String collector) {
    collectGarbage(jdk, collector);

    assertThat(gcLog()).contains("System.gc()");
    List<String> names =
        Perfetto.rows(trace(), "select distinct name from slice where category = 'gc'");
    assertThat(names).allMatch(name -> name.endsWith("Pauses"));
  }

  private void collectGarbage(Jdk jdk, String collector) {
    new Launch(folder, Interlude.class, "gc-pause", "slow")
        .on(jdk)
        .flags("-Xmx256m", "-XX:+Use" + collector + "GC", "-Xlog:gc:gc.log")
        .agent()
        .run()
        .succeeded();
  }

  private String gcLog() {
    return Project.read(folder.resolve("gc.log"));
  }

  private Report record(Launch launch) {
    launch.agent().run().succeeded();
    return Report.in(folder).whole();
  }

  private Path trace() {
    return folder.resolve(Launch.TRACE);
  }

  private long number(String query) {
    return Long.parseLong(Perfetto.rows(trace(), query).get(0));
  }

  private static List<Report.Idle> later(Report report) {
    return report.idle().stream().filter(idle -> !idle.startUp()).toList();
  }

  private static long longest(Report report, String cause) {
    return later(report).stream()
        .filter(idle -> idle.cause().equals(cause))
        .findFirst()
        .orElseThrow()
        .idleNs();
  }

  private static String line(String mark) {
    return Marks.line(Interlude.class, mark);
  }
}
