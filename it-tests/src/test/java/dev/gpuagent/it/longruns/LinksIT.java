package dev.gpuagent.it.longruns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Awkward;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In a shared folder, anyone can put something at the name that the agent is going to choose. */
class LinksIT {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"ln -s victim", "ln victim", "mkfifo"})
  void theDefaultNameLeadsNowhereElse(String planting) {
    Path victim = Project.write(folder.resolve("victim"), "");
    Launch launch =
        new Launch(folder, Awkward.class, "plain")
            .withExitLimit()
            .through("sh", "-c", planting + " gpuagent-$$.pftrace && exec \"$@\"", "sh");
    try (Running program = launch.flags("-javaagent:" + Project.JAR).start()) {
      Result run = program.finish().succeeded();
      String name = "gpuagent-%d-%<d.pftrace".formatted(program.pid());

      assertThat(victim).isEmptyFile();
      assertThat(run.err()).contains("Trace: " + folder.resolve(name));
      assertThat(folder.resolve(name)).isNotEmptyFile();
    }
  }

  @Test
  void aLinkThatTheUserNamedIsFollowedButNotOneAtTheNextNumber() throws IOException {
    Path victim = Project.write(folder.resolve("victim"), "");
    Path traces = Files.createDirectory(folder.resolve("traces"));
    Files.createSymbolicLink(traces.resolve(Launch.TRACE), traces.resolve("real.pftrace"));
    Path planted = Files.createSymbolicLink(traces.resolve("run.1.pftrace"), victim);
    new Launch(folder, Awkward.class, "manyLaunches")
        .agent("file=traces/run.pftrace,maxsize=64k")
        .run()
        .succeeded();
    Files.delete(planted);

    assertThat(victim).isEmptyFile();
    assertThat(traces.resolve("real.pftrace")).isNotEmptyFile();
    assertThat(Report.in(traces, ".").exact().count("add")).isEqualTo(20_000);
  }
}
