package dev.gpuagent.it.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.natives.Attached;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real ONNX Runtime, by itself and under DJL, on the stand-in GPU. */
class InferenceIT {
  private static final int THREADS = 3;
  private static final int RUNS = 100;
  private static final long SHORT_RUNS = RUNS * THREADS * (THREADS + 1) / 2;
  private static final long LONG_RUNS = RUNS * THREADS;
  private static final int SHORT_OPERATIONS = 3;
  private static final int LONG_OPERATIONS = 5;

  @TempDir Path folder;

  @ParameterizedTest(name = "{0}, attached: {1}")
  @CsvSource({"ONNX_RUNTIME, false", "ONNX_RUNTIME, true", "DJL, false", "DJL, true"})
  void agreesWithTheLedgerOnTheLinesThatRunAModel(Inference inference, boolean attached) {
    Launch launch = inference.launch(folder, THREADS, RUNS).asUser().onStandIn();
    // On a busy machine, the exit's time limit would cut the trace short.
    launch.flags("-Dgpuagent.exit.ms=60000");
    Result run = (attached ? attachTo(launch) : launch.agent().run()).succeeded();
    assertThat(run.err()).doesNotContain("stand-in GPU:");
    assertThat(run.messages()).allMatch(line -> line.startsWith("gpuagent: recording to "));

    Report report = Report.in(folder, Launch.TRACE, "--by", "thread").whole();
    new Truth(folder).assertEquals(report);
    assertRuns(report.at(inference.line("short")), SHORT_RUNS, "Tanh");
    assertRuns(report.at(inference.line("long")), LONG_RUNS, "Sigmoid", "Sqrt", "Neg");
    assertThat(report.sites()).hasSize(SHORT_OPERATIONS + LONG_OPERATIONS);
    assertThat(report.groups().get("thread"))
        .extracting(group -> group.name() + ": " + group.count())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, THREADS)
                .mapToObj(
                    n -> "worker " + n + ": " + RUNS * (n * SHORT_OPERATIONS + LONG_OPERATIONS))
                .toList());
  }

  /** A run is an upload, a kernel for each operator, and a download. */
  private static void assertRuns(List<Report.Site> rows, long runs, String... operators) {
    assertThat(rows).hasSize(operators.length + 2).allMatch(row -> row.count() == runs);
    assertThat(rows).extracting(Report.Site::name).contains("host to device", "device to host");
    for (String operator : operators) {
      assertThat(rows).filteredOn(row -> row.name().contains(operator)).as(operator).hasSize(1);
    }
  }

  private Result attachTo(Launch launch) {
    try (Running program = launch.start().awaitOutput("ready")) {
      Attached.load(program, Project.JAR, "file=" + folder.resolve(Launch.TRACE));
      return program.finish();
    }
  }
}
