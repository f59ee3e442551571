package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The formats of other tools, as those tools read them. */
class StackFormatsIT {
  @TempDir Path folder;

  @Test
  void pprofFindsTimeAndEnergyOnTheJavaLines() {
    Command.gpuagent(folder, "report", Fixtures.CUDA, "-o", "gpu.pb.gz").run().succeeded();
    double joules = Report.in(folder, Fixtures.CUDA).named("move").get(0).energyJ();

    assertThat(pprof("-unit=ns"))
        .contains("Type: gpu_time")
        .containsPattern("\n *600000000ns .* accelerate\n")
        .containsPattern(" 100000000ns +\\S+ +\\S+CudaNBody.simulate CudaNBody.java:58\n");
    assertThat(pprof("-sample_index=operations")).containsPattern("\n *200 .* move\n");
    assertThat(pprof("-sample_index=energy"))
        .containsPattern("\n *" + Math.round(joules * 1e6) + "microjoules .* move\n");
  }

  @Test
  void asyncProfilersConverterDrawsTheCollapsedStacks() {
    assertThat(flameGraph("time"))
        .contains(
            "all 700108904",
            "accelerate 600000000",
            "dev.gpuagent.examples.CudaNBody.simulate(CudaNBody.java:58) 100000000");
    assertThat(flameGraph("bytes")).contains("all 1572864");
  }

  private String pprof(String option) {
    return new Command(folder, "go", "tool", "pprof", "-top", "-lines", option, "gpu.pb.gz")
        .run()
        .succeeded()
        .out();
  }

  /** The frames of the converter's page, as its own script holds them. */
  private List<String> flameGraph(String weight) {
    Command.gpuagent(folder, "report", Fixtures.CUDA, "-o", "gpu.collapsed", "--weight", weight)
        .run()
        .succeeded();
    Path converter = Project.artifact("tools.profiler:jfr-converter:4.5");
    new Command(folder, Jdk.V17.tool("java"), "-jar", converter, "gpu.collapsed", "flame.html")
        .run()
        .succeeded();
    return Browser.run(
        folder.resolve("flame.html"),
        "levels.flat().forEach(frame => say(frame.title + ' ' + frame.width))");
  }
}
