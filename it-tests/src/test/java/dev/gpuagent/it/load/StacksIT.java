package dev.gpuagent.it.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The quick hash reads HotSpot's own memory. It must neither err nor crash. */
class StacksIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "V17, G1, 1",
    "V17, Z, 2",
    "V17, Serial, 3",
    "V21, G1, 4",
    "V21, Z, 5",
    "V21, Serial, 6",
    "V22, Serial, 10",
    "V23, Z, 11",
    "V24, G1, 12",
    "V25, G1, 7",
    "V25, Z, 8",
    "V25, Serial, 9"
  })
  void staysExactWhileTheJvmChangesItsFrames(Jdk jdk, String collector, long seed) {
    // Every other call is held against a Throwable, and the rest against the program's marks.
    Result run =
        new Launch(folder, ShiftingStacks.class, seed)
            .on(jdk)
            .flags(
                "-XX:+Use" + collector + "GC",
                "-Xmx64m",
                "-XX:CompileCommand=quiet",
                "-XX:CompileCommand=CompileThresholdScaling,*ShiftingStacks*::*,0.02",
                "-XX:CompileCommand=BackgroundCompilation,*ShiftingStacks*::*,false",
                "-Xlog:jit+compilation=debug:jit.log",
                "-Dgpuagent.stacks.check=2")
            .agent("verbose", "timeline=off", ClStack.SKIP)
            .run()
            .succeeded();

    assertThat(run.err()).containsPattern("own frames, which \\d{4,} checks have confirmed");
    assertThat(Integer.parseInt(run.out().strip())).as("classes unloaded").isGreaterThan(15);
    assertThat(
            Project.read(folder.resolve("jit.log"))
                .lines()
                .filter(line -> line.matches(".* 4 .*ShiftingStacks::descend .*bytes\\) *"))
                .count())
        .as("times optimised")
        .isGreaterThan(1);
    Report report = Report.in(folder).exact();
    for (String kernel : List.of("add", "blend", "spin")) {
      assertThat(report.at(ShiftingStacks.class, kernel))
          .hasSize(1)
          .isEqualTo(report.named(kernel));
    }
  }
}
