package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Holds a recording of a {@link Way}'s program against the lines that it marks. */
public final class MarkedLines {
  private MarkedLines() {}

  public static Report checkRuntime(Path folder, Result run) {
    Way way = Way.CUDA_RUNTIME_FFM;
    Report report = check(folder, way, run);
    assertThat(List.of("driver", "graph", "fill", "upload"))
        .flatMap(mark -> report.at(way.line(mark)))
        .extracting(site -> site.count() + " " + site.kind() + " " + site.bytes())
        .containsExactly("1 kernel 0", "5 kernel 0", "1 fill 256", "1 copy 4");
    assertThat(report.failedCalls())
        .singleElement()
        .matches(failure -> failure.call().equals("cudaLaunchKernel"))
        .matches(failure -> failure.site().endsWith(way.line("failing")));
    return report;
  }

  public static Report check(Path folder, Way way, Result run) {
    assertThat(run.out()).as(run.err()).endsWith("result " + (Stage.FIRST + Stage.SECOND) + "\n");
    assertThat(run.messages()).allMatch(line -> line.startsWith("gpuagent: recording to "));
    Report report = Report.in(folder, Launch.TRACE, "--by", "range").whole();
    Map.of("first", Stage.FIRST, "second", Stage.SECOND)
        .forEach(
            (mark, count) ->
                assertThat(report.at(way.line(mark)))
                    .filteredOn(site -> site.kind().equals("kernel"))
                    .extracting(Report.Site::count)
                    .as("%s in %s", mark, report.sites())
                    .containsExactly((long) count));
    assertThat(report.groups().get("range"))
        .filteredOn(group -> group.name().equals(Stage.RANGE))
        .extracting(Report.Group::gpuNs)
        .containsExactly(
            report.at(way.line("second")).stream().mapToLong(Report.Site::gpuNs).sum());
    return report;
  }
}
