package dev.gpuagent.it.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Parent;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JAVA_TOOL_OPTIONS gives the agent to every JVM that a program starts. */
class ChildJvmsIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"=quiet", "=quiet,file=my runs/same.pftrace"})
  void onlyThoseThatUseTheGpuWriteATraceEach(String options) {
    Launch launch =
        new Launch(folder, Parent.class)
            .environment("JAVA_TOOL_OPTIONS", "\"-javaagent:" + Project.JAR + options + "\"");
    try (Running parent = launch.start()) {
      parent.await("two traces", () -> Project.traces(folder).size() >= 2);
      assertThat(parent.finish().succeeded().err().lines())
          .hasSize(4)
          .allMatch(line -> line.startsWith("Picked up JAVA_TOOL_OPTIONS"));
    }
    assertThat(Project.traces(folder))
        .hasSize(2)
        .allSatisfy(
            trace -> assertThat(Report.in(folder, trace).whole().count("add")).isEqualTo(200));
  }
}
