package dev.gpuagent.it.attach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Relay;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A recording lasts as long as the command that waits for it. */
class KilledCommandIT {
  @TempDir Path folder;

  @Test
  void anAttachKeepsItsRecordingWhileSuspendedAndLeavesAWholeTraceWhenKilled() {
    try (Running program = relay().start().awaitOutput("ready");
        Running attach =
            Command.gpuagent(folder, "attach", program.pid(), "-d", "1h", "-f", Launch.TRACE)
                .start()) {
      attach.awaitOutput("Recording to").signal("STOP");
      AttachIT.awaitRounds(program, 200);
      assertThat(status(program.pid())).startsWith("recording to");

      attach.signal("KILL");
      awaitNoRecording(program, program.pid());
      assertThat(Report.in(folder).exact().count("blend")).isGreaterThan(200 * 6);
      assertThat(program.finish().succeeded().err()).isEmpty();
    }
  }

  @Test
  void aTopThatNobodyReapsEndsItsRecording() {
    try (Running program = relay().start().awaitOutput("ready");
        Running parent = top(program.pid(), "sh -c \"$0 & exec sleep 600\"")) {
      ProcessHandle top = javaUnder(parent.awaitOutput("Ctrl-C quits"));
      top.destroyForcibly();
      awaitNoRecording(program, program.pid());
      assertThat(Project.read(Path.of("/proc/" + top.pid() + "/status"))).contains("zombie");
    }
  }

  @Test
  void aTopOutsideTheJvmsContainerEndsItsRecording() {
    assumeThat(new Command(folder, "unshare", "-rmpf", "--mount-proc", "true").run().status())
        .as("unshare")
        .isZero();
    try (Running program = relay().through(ReachIT.inContainer()).start().awaitOutput("ready")) {
      long pid = javaUnder(program).pid();
      try (Running terminal = top(pid, "exec $0")) {
        terminal.awaitOutput("Ctrl-C quits");
        assertThat(status(pid)).startsWith("recording for top");
        javaUnder(terminal).destroyForcibly();
        awaitNoRecording(program, pid);
      }
      assertThat(new File("/proc/" + pid + "/root/tmp").list())
          .noneMatch(name -> name.startsWith("gpuagent"));
    }
  }

  /** The JVM interprets, so the agent takes long to load. */
  @Test
  void aCommandThatIsKilledBeforeItsAnswerLeavesNoRecording() {
    try (Running program =
            relay().flags("-Xint", "-Xlog:class+load:stderr").start().awaitOutput("ready");
        Running attach =
            Command.gpuagent(folder, "attach", program.pid(), "-d", "1h", "-f", Launch.TRACE)
                .start()) {
      program.awaitOutput("dev.gpuagent.Entry ");
      attach.signal("KILL");
      awaitNoRecording(program, program.pid());
      assertThat(Report.in(folder).complete()).isTrue();
    }
  }

  private Launch relay() {
    return new Launch(folder, Relay.class).flags(AttachIT.LISTENING);
  }

  /** On a terminal, by a shell command in which $0 stands for it. */
  private Running top(long pid, String shell) {
    String top = "'%s' -jar '%s' top %d".formatted(Jdk.V17.tool("java"), Project.JAR, pid);
    return new Command(folder, List.of("script", "-qfc", shell.replace("$0", top), "/dev/null"))
        .start();
  }

  static ProcessHandle javaUnder(Running parent) {
    return ProcessHandle.of(parent.pid())
        .orElseThrow()
        .descendants()
        .filter(each -> each.info().command().orElse("").endsWith("java"))
        .findFirst()
        .orElseThrow();
  }

  private void awaitNoRecording(Running program, long pid) {
    program.await("the end of the recording", () -> status(pid).equals("not recording"));
  }

  private String status(long pid) {
    return Command.gpuagent(folder, "status", pid).run().succeeded().out().strip();
  }
}
