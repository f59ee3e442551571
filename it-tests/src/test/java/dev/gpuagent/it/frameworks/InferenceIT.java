package dev.gpuagent.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.natives.Attached;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real ONNX Runtime, by itself and under DJL, on the stand-in GPU. */
class InferenceIT {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0}, attached: {1}")
  @CsvSource({"ONNX_RUNTIME, false", "ONNX_RUNTIME, true", "DJL, false", "DJL, true"})
  void agreesWithTheLedgerOnTheLinesThatRunAModel(Framework framework, boolean attached) {
    Launch launch = InferenceChecks.launch(framework, folder, natives()).onStandIn();
    Result run = Attached.record(folder, launch, attached);

    assertThat(run.err()).doesNotContain("stand-in GPU:");
    Report report = InferenceChecks.check(framework, folder, run);
    Truth truth = new Truth(folder);
    truth.assertEquals(report);
    assertThat(report.findingsOf("leaked-memory")).isEmpty();
    assertThat(report.memoryAt(framework.line("short")))
        .isNotEmpty()
        .allMatch(row -> "ONNX Runtime".equals(row.pool()));
    if (!attached) {
      truth.assertEqualMemory(report);
    }
  }

  @Test
  void theExampleShowsAModelOnItsLineAndBlamesNoJavaCode() {
    Framework.MODELS.launch(folder, "model.onnx", "Tanh", "Relu").run().succeeded();
    Path source = Project.ROOT.resolve("examples/src/onnx/ProfileModel.java");
    int line =
        Project.read(source)
            .lines()
            .map(String::strip)
            .toList()
            .indexOf("session.run(inputs).close();");
    Framework.ONNX_RUNTIME
        .prepare(new Launch(folder, source, "model.onnx", 5000), folder)
        .flags("-Donnxruntime.native.path=" + natives())
        .onStandIn()
        .agent()
        .run()
        .succeeded();

    Report report = Report.in(folder).exact();
    assertThat(report.at("(ProfileModel.java:" + (line + 1) + ")"))
        .hasSize(4)
        .allMatch(row -> row.count() == 5000);
    assertThat(report.findings())
        .filteredOn(finding -> finding.site().endsWith(":" + (line + 1) + ")"))
        .isNotEmpty()
        .allMatch(finding -> finding.advice().contains("ai.onnxruntime.OrtSession.run"));
  }

  private String natives() {
    return new Command(folder, Project.script("get-onnxruntime")).run().succeeded().out().strip();
  }
}
