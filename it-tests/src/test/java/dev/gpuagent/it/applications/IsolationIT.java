package dev.gpuagent.it.applications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Surroundings;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The agent's libraries and the program's do not meet. */
class IsolationIT {
  private static final Path SOURCE =
      Project.TEST_CLASSES.resolve("dev/gpuagent/it/applications/OwnLibraries.java");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"libraries, gpu", "gpu, libraries"})
  void aProgramKeepsItsOwnVersions(String first, String second) throws IOException {
    Path jna = Project.artifact("net.java.dev.jna:jna:5.8.0");
    try (FileSystem jar = FileSystems.newFileSystem(jna)) {
      String name = "libjnidispatch.so";
      Packaging.copy(jar.getPath("com/sun/jna/linux-x86-64", name), folder.resolve(name));
    }
    Launch launch =
        new Launch(folder, SOURCE, first, second)
            .first(
                jna,
                Project.artifact("net.bytebuddy:byte-buddy:1.12.19"),
                Project.artifact("com.google.protobuf:protobuf-java:3.25.5"),
                Project.TEST_CLASSES,
                Packaging.JOCL)
            // These would break the agent's JNA, if it obeyed them.
            .flags("-Djna.boot.library.path=" + folder, "-Djna.nounpack=true");
    Result bare = launch.run().succeeded();
    assertThat(bare.out()).contains("JNA 5.8.0", "\n5\ngenerated\n7\n");
    assertThat(launch.agent("quiet", ClStack.SKIP).run()).isEqualTo(bare);
    Profiled.assertTrace(folder);
  }

  @Test
  void loggingManagementAndPropertiesAreLeftToTheProgram() {
    // Unlike JOCL, LWJGL does not start the JDK's logging itself.
    Launch launch = ClStack.LWJGL.launch(folder, Surroundings.class);
    Result bare = launch.run().succeeded();
    assertThat(bare.out()).endsWith("MBean servers 0\nOwnLogManager\nopen false\nJNA null\n");
    try (Running program = launch.agent("quiet", "file=%h-%t.pftrace").start()) {
      program.await(
          "the trace",
          () -> Project.traces(folder).stream().anyMatch(file -> file.toFile().length() > 2000));
      assertThat(program.finish()).isEqualTo(bare);
    }
  }
}
