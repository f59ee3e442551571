package dev.gpuagent.it.natives;

import static dev.gpuagent.it.natives.Crowd.COPIES;
import static dev.gpuagent.it.natives.Crowd.COPY_BYTES;
import static dev.gpuagent.it.natives.Crowd.LAUNCHES;
import static dev.gpuagent.it.natives.Crowd.THREADS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.data.Percentage.withPercentage;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The figures of each line stay exact when the program outruns the agent. */
class CrowdIT {
  private static final long ALL_LAUNCHES = THREADS * LAUNCHES;
  private static final long ALL_COPIES = THREADS * COPIES;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"memory=32m", "memory=2m"})
  void cudaThroughJna(String memory) {
    new Launch(folder, Crowd.class, "cuda")
        .first(Project.library("jna"))
        .onStandIn("kernel light 10 300", "kernel heavy 30 300")
        .agent(memory)
        .run()
        .succeeded();
    Report report = Report.in(folder).exact();
    assertThat(report.at(Crowd.class, "light"))
        .extracting(Report.Site::count, Report.Site::gpuNs)
        .containsExactly(tuple(ALL_LAUNCHES, ALL_LAUNCHES * 10_000));
    assertThat(report.at(Crowd.class, "heavy"))
        .extracting(Report.Site::count, Report.Site::gpuNs)
        .containsExactly(tuple(ALL_LAUNCHES, ALL_LAUNCHES * 30_000));
    assertCopies(report, "upload");
    assertThat(report.sites()).hasSize(3);
    Report.Device board = report.devices().get(0);
    assertThat(report.sites().stream().mapToDouble(Report.Site::energyJ).sum())
        .isPositive()
        .isCloseTo(board.energyJ() - board.idleJ() - board.otherJ(), withPercentage(0.1));
  }

  @Test
  void openClThroughJnaWithAQueueEach() {
    ClStack.JNA.launch(folder, Crowd.class, "queues").agent(ClStack.SKIP).run().succeeded();
    Report report = Report.in(folder).exact();
    assertThat(report.countAt(Crowd.class, "own")).isEqualTo(ALL_LAUNCHES);
    assertCopies(report, "read");
    List<String> tracksOfEachThread =
        Perfetto.rows(
            folder.resolve(Launch.TRACE),
            "select distinct count(distinct g.track_id) from gpu_slice g"
                + " join flow on slice_in = g.id join slice c on c.id = slice_out group by c.track_id");
    assertThat(tracksOfEachThread).containsExactly("1");
  }

  @Test
  void openClThroughJniWithPinnedArraysAndCollections() {
    Result run =
        Way.withLate(new Launch(folder, Crowd.class, "pinned"))
            .flags("-Xmn8m")
            .agent("memory=1m")
            .run()
            .succeeded();
    assertThat(run.out()).isEqualTo("result " + ALL_LAUNCHES + "\n");
    assertThat(Report.in(folder).exact().countAt(Crowd.class, "pinned")).isEqualTo(ALL_LAUNCHES);
  }

  @Test
  void openClThroughFfm() {
    Way.FFM.launch(folder, "crowd").agent("memory=2m").run().succeeded();
    assertThat(Report.in(folder).exact().at(Way.FFM.line("crowd")))
        .extracting(Report.Site::count)
        .containsExactly(20_000L);
  }

  @Test
  void hooksTimeTheirWorkWhileTheReaderStandsStill() {
    Result run =
        Way.withLate(new Launch(folder, HeldUp.class)).agent("memory=1m").run().succeeded();
    assertThat(run.out()).isEqualTo("result " + HeldUp.LAUNCHES + "\n");
    Report report = Report.in(folder, Launch.TRACE, "--by", "range").exact();
    assertThat(report.countAt(HeldUp.class, "finished")).isEqualTo(HeldUp.LAUNCHES);
    assertThat(report.groups().get("range"))
        .filteredOn(group -> group.name().equals("finished"))
        .extracting(Report.Group::count, Report.Group::gpuNs)
        .containsExactly(tuple((long) HeldUp.LAUNCHES, report.gpuNs("add")));
    assertThat(report.omitted()).isPositive();
  }

  @Test
  void queuedWorkForWhichThereIsNoRoomIsCountedOnItsLine() {
    Way.withLate(new Launch(folder, HeldUp.class, "gated")).agent("memory=1m").run().succeeded();
    Report report = Report.in(folder);
    assertThat(report.dropped()).isZero();
    assertThat(report.at(HeldUp.class, "finished"))
        .extracting(Report.Site::count, Report.Site::missing)
        .containsExactly(tuple((long) HeldUp.LAUNCHES, 0L));
    assertThat(report.at(HeldUp.class, "queued")).hasSize(1);
    Report.Site queued = report.at(HeldUp.class, "queued").get(0);
    assertThat(queued.missing()).isPositive().isEqualTo(report.untimed());
    assertThat(queued.count() + queued.missing()).isEqualTo(HeldUp.LAUNCHES);
  }

  private static void assertCopies(Report report, String mark) {
    assertThat(report.at(Crowd.class, mark))
        .extracting(Report.Site::count, Report.Site::bytes)
        .containsExactly(tuple(ALL_COPIES, ALL_COPIES * COPY_BYTES));
  }
}
