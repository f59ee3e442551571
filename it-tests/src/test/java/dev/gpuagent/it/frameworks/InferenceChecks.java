package dev.gpuagent.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** What a recording of the models must show, on the stand-in and on a GPU alike. */
public final class InferenceChecks {
  private static final int THREADS = 3;
  private static final int RUNS = 100;
  private static final int SHORT_OPERATIONS = 3;
  private static final int LONG_OPERATIONS = 5;

  private InferenceChecks() {}

  /** Takes the folder of ONNX Runtime's own libraries. */
  public static Launch launch(Framework framework, Path folder, String natives) {
    return framework.launch(folder, THREADS, RUNS).flags("-Donnxruntime.native.path=" + natives);
  }

  public static Report check(Framework framework, Path folder, Result run) {
    assertThat(run.succeeded().messages())
        .allMatch(line -> line.startsWith("gpuagent: recording to "));
    Report report = Report.in(folder, Launch.TRACE, "--by", "thread").exact();
    assertRuns(report.at(framework.line("short")), RUNS * THREADS * (THREADS + 1) / 2, "Tanh");
    assertRuns(report.at(framework.line("long")), RUNS * THREADS, "Sigmoid", "Sqrt", "Neg");
    assertThat(report.sites()).hasSize(SHORT_OPERATIONS + LONG_OPERATIONS);
    for (String operator : List.of("Tanh", "Sigmoid", "Sqrt", "Neg")) {
      String shown = "_UnaryElementWise<OP_" + operator + ">";
      assertThat(report.sites())
          .filteredOn(row -> row.name().contains(operator))
          .extracting(Report.Site::shortName)
          .containsExactly(shown);
      assertThat(run.err() + run.out()).contains(shown).doesNotContain("onnxruntime::");
    }
    assertThat(report.groups().get("thread"))
        .extracting(group -> group.name() + ": " + group.count())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, THREADS)
                .mapToObj(
                    n -> "worker " + n + ": " + RUNS * (n * SHORT_OPERATIONS + LONG_OPERATIONS))
                .toList());
    return report;
  }

  /** A run is an upload, a kernel for each operator, and a download. */
  private static void assertRuns(List<Report.Site> rows, long runs, String... operators) {
    assertThat(rows).hasSize(operators.length + 2).allMatch(row -> row.count() == runs);
    assertThat(rows).extracting(Report.Site::name).contains("host to device", "device to host");
    for (String operator : operators) {
      assertThat(rows).filteredOn(row -> row.name().contains(operator)).as(operator).hasSize(1);
    }
  }
}
