package dev.gpuagent.it.attach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an attach must get past. */
class ReachIT {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL", "JNA"})
  void theShadowQueueAddsNoOrderAndSurvivesAFailedEvent(ClStack stack) {
    try (Running program =
        stack.launch(folder, Gates.class).flags(AttachIT.LISTENING).start().awaitOutput("ready")) {
      assertThat(
              Command.gpuagent(folder, "attach", program.pid(), "-f", Launch.TRACE, "-o", "quiet")
                  .run())
          .isEqualTo(new Result(0, "", ""));
      assertThat(program.send("").finish().succeeded().out()).isEqualTo("ready\n10 12\n");
    }
    Report report = Report.in(folder);
    assertThat(List.of(report.count("add"), report.count("blend"), report.untimed()))
        .containsExactly(12L, 1L, 2L);
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "JNA"})
  void aFinishWaitsForAnotherThreadsBlockingRead(ClStack stack) {
    try (Running program =
        stack
            .launch(folder, SharedQueue.class)
            .flags(AttachIT.LISTENING)
            .start()
            .awaitOutput("ready")) {
      Command.gpuagent(folder, "attach", program.pid(), "-f", Launch.TRACE).run().succeeded();
      assertThat(program.send("").finish().succeeded().out()).isEqualTo("ready\n0\n");
    }
    assertThat(Report.in(folder).count("read buffer")).isEqualTo(1);
  }

  /** The agent is slowed down, as on a busy machine. Its clock must not run meanwhile. */
  @Test
  void aShortFirstAttachCoversItsTime() {
    try (Running program =
        new Launch(folder, Relay.class)
            .flags(AttachIT.LISTENING, "-Xint")
            .start()
            .awaitOutput("ready")) {
      Command.gpuagent(folder, "attach", program.pid(), "-d", "500ms", "-f", Launch.TRACE)
          .run()
          .succeeded();
    }
    assertThat(Report.in(folder).count("blend")).isPositive();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void reachesAJvmThatCannotSeeTheJarAndBringsTheTraceBack(boolean waits) throws IOException {
    Path outside = Files.createDirectory(folder.resolve("outside"));
    Path jar = Files.copy(Project.JAR, outside.resolve("gpuagent.jar"));
    assumeThat(new Command(folder, "unshare", "-rmpf", "--mount-proc", "true").run().status())
        .as("unshare")
        .isZero();
    try (Running program =
        new Launch(folder, Relay.class)
            .through(inContainer())
            .flags(AttachIT.LISTENING)
            .start()
            .awaitOutput("ready")) {
      long pid = KilledCommandIT.javaUnder(program).pid();
      Path inside = Path.of("/proc/" + pid + "/root");
      assertThat(Path.of(inside + "" + jar)).doesNotExist();
      Result run =
          new Launch(
                  outside,
                  "-jar",
                  jar,
                  "attach",
                  pid,
                  "-f",
                  Launch.TRACE,
                  "-o",
                  ClStack.SKIP + (waits ? ",duration=1s" : ""))
              .run()
              .succeeded();
      if (!waits) {
        long before = Long.parseLong(program.ask(""));
        program.await("rounds", () -> Long.parseLong(program.ask("")) > before + 5);
        run = new Launch(outside, "-jar", jar, "stop", pid).run().succeeded();
      }
      assertThat(run.out()).contains("Trace: " + outside.resolve(Launch.TRACE));
      assertThat(inside.resolve("tmp").toFile().list())
          .noneMatch(name -> name.startsWith("gpuagent"));
    }
    assertThat(Report.in(outside).countAt(Relay.class, "in-order")).isPositive();
  }

  static String[] inContainer() {
    // The class path may lie under /tmp, so the JVM gets a /tmp of its own in which only that is
    // seen.
    String mounts =
        "mkdir own && mount -t tmpfs none own && mkdir -p own$0 && mount --rbind $0 own$0 && mount"
            + " --rbind own /tmp && cd / && \"$@\"";
    String root = Project.ROOT.toString().replaceFirst("^/tmp", "");
    return new String[] {
      "unshare",
      "-rmpf",
      "--mount-proc",
      "sh",
      "-c",
      mounts.replace("own$0", "own" + root),
      Project.ROOT.toString()
    };
  }
}
