package dev.gpuagent.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.programs.NoGpu;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Until a binding loads, the agent only looks at class names. */
class InertIT {
  /** Start-up cost is bounded by what loads, which a busy machine does not change. */
  private static final int MAX_OWN_CLASSES = 42;

  @TempDir Path folder;
  @TempDir Path logs;

  @ParameterizedTest
  @CsvSource({"V17, ''", "V25, ''", "V17, 'delay=1ms,duration=1ms,maxsize=1m'", "V17, paused"})
  void addsNoThreadPropertyFileOutputOrLibrary(Jdk jdk, String options) {
    Path log = logs.resolve("classes.log");
    Result bare = new Launch(folder, NoGpu.class).on(jdk).run().succeeded();
    Launch launch = new Launch(folder, NoGpu.class).on(jdk).agent(options);
    assertThat(launch.flags("-Xlog:class+load:file=" + log + ":none").run()).isEqualTo(bare);
    assertThat(folder).isEmptyDirectory();
    List<String> fromTheJar =
        Project.read(log).lines().filter(line -> line.endsWith("gpuagent.jar")).toList();
    assertThat(fromTheJar)
        .hasSizeBetween(3, MAX_OWN_CLASSES)
        .allMatch(line -> line.startsWith("dev.gpuagent."));
  }
}
