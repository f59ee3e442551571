package dev.gpuagent.it.energy;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Energy as Perfetto's trace processor finds it. */
class TraceIT {
  private record Range(double min, double max) {}

  @TempDir static Path folder;
  private static Report report;
  private static String summary;

  @BeforeAll
  static void record() {
    // Unlike the exit, a stop waits for the energy fit however busy the machine is.
    try (Running running =
        new Launch(folder, Rounds.class, 5).agent().onStandIn(Board.SCENARIO).start()) {
      running.awaitOutput("done");
      summary = Command.gpuagent(folder, "stop", running.pid()).run().succeeded().out();
      running.finish().succeeded();
    }
    report = Report.in(folder).whole();
  }

  @Test
  void rawReadingsAreCounterTracks() {
    Map<String, Range> tracks =
        Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select track.name, min(value), max(value) from counter"
                    + " join counter_track track on track.id = track_id"
                    + " where track.name glob 'GPU 0 *' group by 1")
            .stream()
            .map(row -> row.split("\t"))
            .collect(
                toMap(
                    row -> row[0].substring("GPU 0 ".length()),
                    row -> new Range(Double.parseDouble(row[1]), Double.parseDouble(row[2]))));

    assertThat(tracks)
        .containsKeys("average power", "temperature", "memory used", "throttle reasons")
        .containsEntry("power", new Range(Board.IDLE_WATTS, Board.HOT_WATTS))
        .containsEntry("core clock", new Range(345, 1980))
        .containsEntry("memory clock", new Range(2619, 2619))
        .containsEntry("utilization", new Range(0, 100))
        .containsEntry("other processes", new Range(0, 0));
    assertThat(tracks.get("energy").max - tracks.get("energy").min)
        .isCloseTo(report.devices().get(0).energyJ(), withinPercentage(0.1));
  }

  @Test
  void theSummaryShowsTheJoulesAndWattsOfTheReport() {
    Report.Site hot = report.named("hot").get(0);

    assertThat(summary)
        .containsPattern(
            Math.round(hot.energyJ())
                + " J \\+-\\d+% +"
                + Math.round(hot.energyJ() * 1e9 / hot.gpuNs())
                + " W +hot")
        .contains("by the energy counter");
  }

  @Test
  void aSoundSensorRaisesNoDoubt() {
    assertThat(report.devices().get(0).energyNotes()).isEmpty();
    assertThat(report.findings()).noneMatch(finding -> finding.rule().equals("throttled"));
  }

  @Test
  void theDocumentedQueryGivesTheReportsFigures() {
    assertQueryEquals(report, folder.resolve(Launch.TRACE));
  }

  @Test
  void eachShareHasItsStack() {
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select slice.name, site.depth, frame.name from slice"
                    + " join __intrinsic_track_event_callstacks stack on stack.slice_id = slice.id"
                    + " join stack_profile_callsite site on site.id = stack.callsite_id"
                    + " join stack_profile_frame frame on frame.id = site.frame_id"
                    + " where category = 'energy'"))
        .containsExactlyInAnyOrder(
            "hot\t2\tjcuda.driver.JCudaDriver.cuLaunchKernel",
            "cool\t2\tjcuda.driver.JCudaDriver.cuLaunchKernel");
  }

  @Test
  void aCutTraceYieldsEnergy(@TempDir Path cut) {
    try (Running running =
        new Launch(cut, Rounds.class, 1000).agent().onStandIn(Board.SCENARIO).start()) {
      running.awaitOutput("round 8").signal("KILL").awaitEnd();
    }
    Report killed = Report.in(cut);
    Command.gpuagent(cut, "merge", "-o", "merged.pftrace", Launch.TRACE).run().succeeded();

    assertThat(killed.complete()).isFalse();
    EnergyChecks.assertTruePowers(killed);
    assertQueryEquals(killed, cut.resolve("merged.pftrace"));
  }

  private static void assertQueryEquals(Report expected, Path trace) {
    String query =
        Pattern.compile("### Energy by call site\n\n```sql\n([^`]+)```")
            .matcher(Project.read(Project.ROOT.resolve("docs/trace.md")))
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    List<String> rows = Perfetto.rows(trace, query);
    assertThat(rows).hasSize(2);
    for (String row : rows) {
      String[] cells = row.split("\t");
      Report.Site site = expected.named(cells[1]).get(0);
      assertThat(cells[0]).isEqualTo(site.site());
      assertThat(Double.parseDouble(cells[2])).isCloseTo(site.energyJ(), withinPercentage(1e-6));
      assertThat(Double.parseDouble(cells[3]))
          .isCloseTo(site.energyErrorJ(), withinPercentage(1e-6));
    }
  }
}
