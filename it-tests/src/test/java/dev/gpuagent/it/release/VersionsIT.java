package dev.gpuagent.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.natives.ChangedJar;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.Relay;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One release beside another. */
class VersionsIT {
  @TempDir Path folder;

  @Test
  void aJvmWithAnotherVersionRefusesAnAttach() throws IOException {
    Path other = ChangedJar.withVersion(ChangedJar.copy(folder), "0.0.9");
    try (Running program =
        new Launch(folder, Relay.class)
            .flags("-XX:+StartAttachListener", "-javaagent:" + other + "=paused")
            .start()
            .awaitOutput("ready")) {
      Result attach = Command.gpuagent(folder, "attach", program.pid()).run();
      assertThat(attach.status()).isEqualTo(1);
      assertThat(attach.err()).contains("this JVM has gpuagent 0.0.9 loaded");
      program.finish().succeeded();
    }
  }

  @Test
  void theFirstApiJarWorksUnderThisAgent() {
    Launch launch =
        Launch.example(folder, "MeteredNBody")
            .first(Project.ROOT.resolve("api/src/test/released/1.jar"));
    Result run = launch.agent().run().succeeded();
    assertThat(run.messages()).isEmpty();
    assertThat(run.out()).containsPattern("epoch 3: GPU time [\\d.]+ ms");
    assertThat(Report.in(folder, Launch.TRACE, "--by", "range").whole().groups().get("range"))
        .anyMatch(range -> range.name().startsWith("epoch"));
  }

  @Test
  void aJarThatWasPackedAnewSaysSoAndHarmsNoProgram() throws IOException {
    Path jar = ChangedJar.recompressed(ChangedJar.copy(folder));
    String cause = jar + " was packed anew, with compression: use it as it was released";

    Result run = new Launch(folder, Awkward.class, "plain").flags("-javaagent:" + jar).run();
    assertThat(run.succeeded().out()).isEqualTo("result 200\n");
    assertThat(run.messages()).singleElement().asString().contains("runs unprofiled", cause);
    assertThat(new Launch(folder, "-jar", jar, "--version").run())
        .isEqualTo(new Result(1, "", "gpuagent: " + cause + "\n"));
  }
}
