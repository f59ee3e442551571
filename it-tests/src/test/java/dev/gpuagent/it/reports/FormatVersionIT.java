package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Users keep their traces, so every format must go on opening. */
class FormatVersionIT {
  @TempDir Path folder;

  static List<Path> cudaTraces() {
    return List.of(Fixtures.CUDA, Fixtures.TIMELINE, Fixtures.TOTALS);
  }

  @Test
  void theFormatsAddUpAloneAndMerged() {
    Command.gpuagent(
            folder, "merge", "-o", Launch.TRACE, Fixtures.CUDA, Fixtures.TIMELINE, Fixtures.TOTALS)
        .run()
        .succeeded();
    for (Report report : List.of(Report.in(folder), Report.in(folder, cudaTraces().toArray()))) {
      assertThat(
              List.of(
                  report.exact().count("accelerate"), report.gpuNs("accelerate"), report.omitted()))
          .containsExactly(600L, 1_800_000_000L, 403L);
      assertThat(report.sites().stream().mapToDouble(Report.Site::energyJ).sum())
          .isCloseTo(3 * 255, withinPercentage(10));
    }
  }

  @ParameterizedTest
  @MethodSource("cudaTraces")
  void aCudaTraceOpensWithWhatTheStandInsLedgerHeld(Path trace) {
    Report report = Report.in(folder, trace).exact();

    String simulate = "dev.gpuagent.examples.CudaNBody.simulate(CudaNBody.java:";
    assertThat(report.sites())
        .extracting(Report.Site::site, Report.Site::count, Report.Site::gpuNs, Report.Site::bytes)
        .containsExactlyInAnyOrder(
            tuple(simulate + "57)", 200L, 600_000_000L, 0L),
            tuple(simulate + "58)", 200L, 100_000_000L, 0L),
            tuple(simulate + "52)", 1L, 53_428L, 524_288L),
            tuple(simulate + "53)", 1L, 2048L, 524_288L),
            tuple(simulate + "60)", 1L, 53_428L, 524_288L));
    assertThat(report.sites().stream().mapToDouble(Report.Site::energyJ).sum())
        .isCloseTo(255, withinPercentage(10));
  }

  @Test
  void aFoldedFileOpensWithItsTotalsAndJoulesAloneAndMerged() {
    Command.gpuagent(folder, "merge", "-o", Launch.TRACE, Fixtures.FOLDED).run().succeeded();
    for (Report report : List.of(Report.in(folder), Report.in(folder, Fixtures.FOLDED))) {
      assertThat(List.of(report.count("accelerate"), report.gpuNs("accelerate"), report.omitted()))
          .containsExactly(4500L, 13_500_000_000L, 9019L);
      // It is the first file of several.
      assertThat(report.missing())
          .singleElement()
          .matches(missing -> missing.reason().startsWith("a recording lacks its files from"));
      assertThat(report.noTimeline()).containsExactly(new Report.Span(0, 17_580_344_130L));
      assertThat(report.sites().stream().mapToDouble(Report.Site::energyJ).sum())
          .isCloseTo(13.5 * 400 + 2.25 * 150, withinPercentage(2));
    }
  }

  @Test
  void anOpenClTraceOpensWithItsRanges() {
    Report report = Report.in(folder, Fixtures.OPENCL).whole();

    assertThat(report.groups().get("range"))
        .extracting(Report.Group::name, Report.Group::count)
        .containsExactly(tuple("epoch", 243L), tuple("epoch/simulate", 240L));
    assertThat(
            Perfetto.rows(
                Fixtures.OPENCL, "select sum(dur) from gpu_slice where name = 'accelerate'"))
        .containsExactly(Long.toString(report.gpuNs("accelerate")));
  }
}
