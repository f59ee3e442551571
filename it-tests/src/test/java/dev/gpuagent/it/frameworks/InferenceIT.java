package dev.gpuagent.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.natives.Attached;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real ONNX Runtime, by itself and under DJL, on the stand-in GPU. */
class InferenceIT {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0}, attached: {1}")
  @CsvSource({"ONNX_RUNTIME, false", "ONNX_RUNTIME, true", "DJL, false", "DJL, true"})
  void agreesWithTheLedgerOnTheLinesThatRunAModel(Framework framework, boolean attached) {
    String natives =
        new Command(folder, Project.script("get-onnxruntime")).run().succeeded().out().strip();
    Launch launch = InferenceChecks.launch(framework, folder, natives).onStandIn();
    Result run = Attached.record(folder, launch, attached);

    assertThat(run.err()).doesNotContain("stand-in GPU:");
    new Truth(folder).assertEquals(InferenceChecks.check(framework, folder, run));
  }
}
