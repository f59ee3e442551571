package dev.gpuagent.it.applications;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Awkward;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other agents that change the binding's class, before and after ours on the command line. */
class OtherAgentsIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void jacocoCoversTheSameLines(boolean oursFirst) throws IOException {
    String jacoco =
        "-javaagent:"
            + Project.artifact("org.jacoco:org.jacoco.agent:0.8.16:runtime")
            + "=destfile=";
    plain().flags(jacoco + "bare.exec").run().succeeded();
    Profiled.assertWhole(both(plain(), jacoco + "both.exec", oursFirst).run(), folder);
    assertThat(bindingsCoverage("both.exec")).isEqualTo(bindingsCoverage("bare.exec"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void mockitoMocksTheBinding(boolean oursFirst) {
    Path mockito = Project.artifact("org.mockito:mockito-core:5.17.0");
    Launch launch =
        new Launch(
                folder,
                Project.TEST_CLASSES.resolve("dev/gpuagent/it/applications/MockedBinding.java"))
            .first(
                mockito,
                Project.artifact("net.bytebuddy:byte-buddy:1.15.11"),
                Project.artifact("net.bytebuddy:byte-buddy-agent:1.15.11"),
                Project.artifact("org.objenesis:objenesis:3.3"),
                Project.TEST_CLASSES,
                Packaging.JOCL);
    Result run = both(launch, "-javaagent:" + mockito, oursFirst).run();
    Profiled.assertWhole(run, folder);
    assertThat(run.out()).startsWith("mocked 42\n");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDebuggerStopsInTheBindingAndSwapsItsClass(boolean oursFirst) throws Exception {
    try (Running program = both(plain(), Debugger.FLAG, oursFirst).start()) {
      assertThat(new Debugger(program).stopAtEachCall("org.jocl.CL", "clEnqueueNDRangeKernel"))
          .hasSize(200)
          .containsOnly("launch");
      Profiled.assertWhole(program.finish(), folder);
    }
  }

  private Launch plain() {
    return new Launch(folder, Awkward.class, "plain");
  }

  private static Launch both(Launch launch, String other, boolean oursFirst) {
    return oursFirst
        ? launch.agent(ClStack.SKIP).flags(other)
        : launch.flags(other).agent(ClStack.SKIP);
  }

  /** The class's record: the checksum of the bytes that JaCoCo saw, its name, and its probes. */
  private String bindingsCoverage(String file) throws IOException {
    String data = Files.readString(folder.resolve(file), ISO_8859_1);
    String name = "\0\13org/jocl/CL";
    assertThat(data).contains(name);
    int length = data.indexOf(name) + name.length();
    int probes = (data.charAt(length) & 0x7f) | data.charAt(length + 1) << 7;
    return data.substring(data.indexOf(name) - Long.BYTES, length + 2 + probes / 8);
  }
}
