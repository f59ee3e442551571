package dev.gpuagent.it.company;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.natives.Attached;
import dev.gpuagent.it.natives.Late;
import dev.gpuagent.it.natives.NativeButNoGpu;
import dev.gpuagent.it.natives.Way;
import dev.gpuagent.it.programs.CudaLoop;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the agent changes in other libraries, beside tools that do the same, and in a child. */
class PatchesIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anotherToolPatchesTheSameImport(boolean toolFirst) {
    try (Running program =
        neighbour().flags("-XX:+StartAttachListener").start().awaitOutput("ready")) {
      program.ask(toolFirst ? "patch" : "protection");
      Attached.load(program, Project.JAR, "verbose");
      assertThat(program.ask("protection")).isEqualTo(toolFirst ? "rw-" : "r--");
      program.ask(toolFirst ? "protection" : "patch");

      assertThat(program.ask("look up")).isEqualTo("1");
      assertThat(program.err()).contains("native interception sees OpenCL");

      Attached.load(program, Project.JAR, "stop");
      assertThat(program.ask("look up")).isEqualTo("2");
      assertThat(program.ask("protection")).isEqualTo("rw-");
      program.ask("unpatch");
      assertThat(program.ask("look up")).isEqualTo("2");
      program.finish().succeeded();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ASYNC_PROFILER", "DLSYM_WRAPPER", "JEMALLOC"})
  void aJvmWithoutAGpuStaysAsItIs(Company company, @TempDir Path temporary) {
    Launch launch =
        company
            .join(Way.withLate(new Launch(folder, NativeButNoGpu.class)))
            .flags("-Djava.io.tmpdir=" + temporary);
    Result bare = launch.run().succeeded();
    Result run = launch.agent().run().succeeded();

    // async-profiler says so of a run that ends before its first tick.
    String tooShort = "[INFO] No samples were collected\n";
    assertThat(run.out().replace(tooShort, "")).isEqualTo(bare.out().replace(tooShort, ""));
  }

  @Test
  void aForkedChildIsLeftAlone() {
    try (Running program = neighbour().agent().start().awaitOutput("ready")) {
      assertThat(program.ask("fork")).isEqualTo("3");
      assertThat(program.ask("fork amid look-ups")).isEqualTo("100");
    }
  }

  @Test
  void aForkedChildOnlyPassesOpenClCallsOn() {
    Launch launch = Way.withLate(new Launch(folder, Late.Obedient.class));
    try (Running program = launch.agent().start().awaitOutput("ready")) {
      program.ask("open");
      assertThat(program.ask("fork")).as("children that ended well").isEqualTo("200");
      program.finish().succeeded();
    }
  }

  @Test
  void libcuptisPagesKeepTheirProtection() {
    Launch launch = new Launch(folder, CudaLoop.class).onStandIn();
    Path library = Project.TARGET.resolve("standin/cuda-12/cupti/libcupti.so.12");
    List<String> patched = pagesOfCupti(launch.agent());

    assertThat(patched)
        .hasSizeGreaterThan(3)
        .isEqualTo(
            pagesOfCupti(
                new Launch(folder, CudaLoop.class)
                    .onStandIn()
                    .through("env", "LD_PRELOAD=" + library)));
  }

  /** The protection and the place in the file of each mapping. */
  private static List<String> pagesOfCupti(Launch launch) {
    try (Running program = launch.start().awaitOutput("ready")) {
      return Project.read(Path.of("/proc/" + program.pid() + "/maps"))
          .lines()
          .filter(line -> line.endsWith("/cupti/libcupti.so.12"))
          .map(line -> line.split(" "))
          .map(cells -> cells[1] + " " + cells[2])
          .toList();
    }
  }

  private Launch neighbour() {
    return Libraries.withNeighbour(new Launch(folder, Neighbour.class));
  }
}
