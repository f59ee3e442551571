package dev.gpuagent.it.company;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a program could set in its main method without the agent, it still can. */
class PropertiesIT {
  /** The JDK's switches for debugging itself, and what it had at its start. */
  private static final String OF_NO_USE_TO_A_PROGRAM =
      ".*\\.debug|jdk\\.proxy\\..*|jmx\\.serial\\.form|user\\.dir";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"library, V17", "binding, V17", "library, V25", "binding, V25"})
  void nothingIsFixedBeforeAGpuIsUsed(String stage, Jdk jdk) throws IOException {
    assertThat(fixedByTheAgent(stage, jdk)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"opencl, V17", "cuda, V17", "opencl, V25"})
  void aRecordingFixesOnlyWhatTheDocsName(String stage, Jdk jdk) throws IOException {
    String docs = Project.read(Project.ROOT.resolve("docs/internals/company.md"));

    assertThat(fixedByTheAgent(stage, jdk))
        .filteredOn(key -> !key.matches(OF_NO_USE_TO_A_PROGRAM))
        .contains("java.util.Arrays.useLegacyMergeSort")
        .allSatisfy(key -> assertThat(docs.contains("| `" + key + "` |")).as(key).isTrue());
  }

  private List<String> fixedByTheAgent(String stage, Jdk jdk) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", PropertyReads.class.getName());
    new JarOutputStream(Files.newOutputStream(folder.resolve("reads.jar")), manifest).close();
    Launch launch =
        new Launch(folder, PropertyReads.class, stage).on(jdk).flags("-javaagent:reads.jar");
    if (stage.equals("cuda")) {
      launch.onStandIn();
    }
    List<String> bare = launch.run().succeeded().out().lines().toList();
    return launch
        .agent()
        .run()
        .succeeded()
        .out()
        .lines()
        .filter(key -> !bare.contains(key))
        .toList();
  }
}
