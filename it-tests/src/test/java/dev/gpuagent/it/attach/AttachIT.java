package dev.gpuagent.it.attach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.CudaLoop;
import dev.gpuagent.it.programs.Observant;
import dev.gpuagent.it.programs.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Recording a JVM that is already at work. */
public class AttachIT {
  /** Without it, a first attach under PoCL takes seconds. */
  static final String LISTENING = "-XX:+StartAttachListener";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void timesARunningLoopOnOldQueuesAsPoclDoes(ClStack stack) {
    try (Running program =
        PoclLog.keptBy(stack.launch(folder, Relay.class))
            .flags(LISTENING)
            .start()
            .awaitOutput("ready")) {
      gpuagent("attach", program.pid(), "-f", Launch.TRACE, "-o", ClStack.SKIP).succeeded();
      awaitRounds(program, 50);
      assertThat(gpuagent("stop", program.pid()).succeeded().out())
          .contains(Marks.line(Relay.class, "in-order"));
      awaitRounds(program, 5);
      program.finish().succeeded();
    }
    Report report = Report.in(folder);
    assertThat(report.complete()).isTrue();
    assertThat(report.countAt(Relay.class, "in-order")).isGreaterThan(140);
    assertThat(report.countAt(Relay.class, "out-of-order")).isGreaterThan(45);
    List<String> durations =
        Perfetto.rows(
            folder.resolve(Launch.TRACE),
            "select dur from gpu_slice where name = 'blend' order by ts");
    assertThat(
            PoclLog.in(folder).named("blend").stream()
                .sorted(Comparator.comparing(PoclLog.Entry::start))
                .map(entry -> "" + (entry.end() - entry.start())))
        .hasSizeGreaterThan(durations.size())
        .containsAll(durations);
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL", "JNA"})
  void hidesTheShadowQueueFromTheProgram(ClStack stack) {
    try (Running program =
        stack.launch(folder, Observant.class).flags(LISTENING).start().awaitOutput("ready")) {
      String bare = program.ask("");
      gpuagent("attach", program.pid(), "-f", Launch.TRACE).succeeded();
      assertThat(program.ask("")).isEqualTo(bare);
      gpuagent("stop", program.pid()).succeeded();
      assertThat(program.ask("")).isEqualTo(bare);
    }
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "cupti=off"})
  void recordsAnOldCudaContextTwice(String option) {
    try (Running program =
        new Launch(folder, CudaLoop.class).onStandIn().start().awaitOutput("ready")) {
      for (String file : List.of("first.pftrace", "second.pftrace")) {
        gpuagent("attach", program.pid(), "-f", file, "-o", option).succeeded();
        awaitRounds(program, 50);
        gpuagent("stop", program.pid()).succeeded();
        assertThat(Report.in(folder, file).at(CudaLoop.class, "launch"))
            .singleElement()
            .satisfies(
                site -> {
                  assertThat(site.name()).isEqualTo("spin");
                  assertThat(site.count()).isGreaterThan(45);
                  assertThat(site.gpuNs() / site.count())
                      .isBetween(1_990_000L, option.isEmpty() ? 2_010_000L : Long.MAX_VALUE);
                });
      }
      program.finish().succeeded();
    }
    assertThat(Project.read(folder.resolve("ledger.tsv")))
        .contains("events-live\t0", "streams-live\t0");
  }

  @Test
  void recordsForAWhileIntoTheCallersFolder() throws IOException {
    Path caller = Files.createDirectory(folder.resolve("my caller"));
    try (Running program =
        new Launch(folder, Relay.class)
            .environment("LD_PRELOAD", "")
            .start()
            .awaitOutput("ready")) {
      assertThat(gpuagent("list").succeeded().out())
          .containsPattern(program.pid() + " +OpenCL +.*Relay");
      Result run = Command.gpuagent(caller, "attach", program.pid(), "-d", "8s").run().succeeded();
      assertThat(run.err()).contains("Recording to " + caller);
      assertThat(run.out()).contains("blend");
      assertThat(Report.in(caller, "gpuagent-" + program.pid() + ".pftrace").complete()).isTrue();
      assertThat(text(gpuagent("status", program.pid()))).contains("not recording");
      assertThat(program.finish().succeeded().messages()).isEmpty();
    }
  }

  @Test
  void endsTheRecordingOnCtrlC() {
    try (Running program = relay().start().awaitOutput("ready");
        Running attach =
            new Command(
                    folder,
                    "env",
                    "--default-signal=INT",
                    Jdk.V17.tool("java"),
                    "-jar",
                    Project.JAR,
                    "attach",
                    program.pid(),
                    "-d",
                    "60m",
                    "-f",
                    Launch.TRACE)
                .start()
                .awaitOutput("Recording to")) {
      awaitRounds(program, 5);
      assertThat(attach.signal("INT").awaitEnd().out()).contains("blend");
      assertThat(Report.in(folder).complete()).isTrue();
      assertThat(text(gpuagent("status", program.pid()))).contains("not recording");
    }
  }

  @Test
  void sumsUpWhenTheProgramEndsFirst() {
    try (Running program = relay().start().awaitOutput("ready");
        Running attach =
            Command.gpuagent(folder, "attach", program.pid(), "-d", "60m")
                .start()
                .awaitOutput("Recording to")) {
      awaitRounds(program, 5);
      program.finish().succeeded();
      assertThat(attach.awaitEnd().succeeded().out()).contains("blend");
    }
  }

  @Test
  void obeysJcmd() {
    try (Running program = relay().start().awaitOutput("ready")) {
      jcmd(program, "\"file=" + Launch.TRACE + ",stacks=full\"");
      awaitRounds(program, 5);
      jcmd(program, "stop");
      assertThat(program.err()).contains("blend");
      assertThat(Report.in(folder).complete()).isTrue();
    }
  }

  @Test
  void startsAPausedAgentWithItsOptionsAndRefusesASecondRecording() {
    try (Running program = relay().agent("paused", ClStack.SKIP).start().awaitOutput("ready")) {
      awaitRounds(program, 5);
      assertThat(text(gpuagent("status", program.pid()))).contains("paused");
      assertThat(Project.traces(folder)).isEmpty();
      gpuagent("attach", program.pid()).succeeded();
      Result second = gpuagent("attach", program.pid(), "-f", "second.pftrace");
      assertThat(second.status()).isEqualTo(1);
      assertThat(second.err()).contains("is being recorded already");
      awaitRounds(program, 5);
      assertThat(text(gpuagent("status", program.pid()))).contains("recording to", Launch.TRACE);
      gpuagent("stop", program.pid()).succeeded();
      assertThat(gpuagent("stop", program.pid()).status()).isEqualTo(1);
    }
    assertThat(Project.traces(folder)).containsExactly(folder.resolve(Launch.TRACE));
    assertThat(Report.in(folder).countAt(Relay.class, "in-order")).isPositive();
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL"})
  void stopsARecordingThatBeganWithTheProgram(ClStack stack) {
    try (Running program =
        stack
            .launch(folder, Observant.class)
            .flags(LISTENING)
            .agent()
            .start()
            .awaitOutput("ready")) {
      program.ask("");
      gpuagent("stop", program.pid()).succeeded();
      program.ask("");
      assertThat(program.finish().succeeded().out()).endsWith("result 18\n");
    }
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(6);
  }

  @Test
  void recordsOnceIfGivenTwice() {
    Result run =
        new Launch(folder, Observant.class).agent().agent("file=second.pftrace").run().succeeded();
    assertThat(run.messages()).singleElement().asString().contains("twice");
    assertThat(Project.traces(folder)).containsExactly(folder.resolve(Launch.TRACE));
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(6);
  }

  public static void awaitRounds(Running program, int more) {
    long goal = Long.parseLong(program.ask("")) + more;
    program.await("more rounds", () -> Long.parseLong(program.ask("")) > goal);
  }

  private Launch relay() {
    return new Launch(folder, Relay.class).flags(LISTENING);
  }

  private Result gpuagent(Object... arguments) {
    return Command.gpuagent(folder, arguments).run();
  }

  private void jcmd(Running program, String options) {
    assertThat(
            new Command(
                    folder,
                    Jdk.V17.tool("jcmd"),
                    program.pid(),
                    "JVMTI.agent_load",
                    Project.JAR,
                    options)
                .run()
                .succeeded()
                .out())
        .contains("return code: 0");
  }

  private static String text(Result result) {
    return result.succeeded().out() + result.err();
  }
}
