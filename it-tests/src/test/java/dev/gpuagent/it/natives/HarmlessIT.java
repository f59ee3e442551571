package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.attach.AttachIT;
import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Quirks;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.Relay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The program runs as it would without the agent, wherever its calls come from. */
class HarmlessIT {
  @TempDir Path folder;

  @Test
  void criticalDowncallsUnderConstantCollections() {
    Result bare = Way.FFM.launch(folder, "critical").run().succeeded();
    Result run = Way.FFM.launch(folder, "critical").withFullJit().agent().run().succeeded();
    assertThat(run.out()).endsWith("result 20000\n").isEqualTo(bare.out());
    assertThat(Report.in(folder).exact().named("add"))
        .extracting(site -> site.site() + " " + site.count())
        .containsExactly("(thread main) 20000");
  }

  @Test
  void workWithoutAJavaStackKeepsItsThreadsNameOnTheLineThatWaits() {
    try (Running program = obedient().agent().start().awaitOutput("ready")) {
      program.ask("open");
      assertThat(program.ask("foreign")).isEqualTo("5 0");
      program.finish().succeeded();
    }
    Report report = Report.in(folder).whole();
    assertThat(report.named("add"))
        .singleElement()
        .matches(site -> site.site().contains("(Late.java:") && site.inferred() == 5);
    assertThat(report.groups().get("thread"))
        .extracting(group -> group.name() + " " + group.count())
        .contains("feeder 5");
  }

  @ParameterizedTest
  @CsvSource({"return, V17, 0", "exit, V25, 3", "halt, V17, 4"})
  void launchesDuringExit(String how, Jdk jdk, int status) {
    Result bare = Way.withLate(new Launch(folder, Exiting.class, how)).on(jdk).run();
    Result run = Way.withLate(new Launch(folder, Exiting.class, how)).on(jdk).agent().run();
    assertThat(run.out()).endsWith("after the JVM: launched\n").isEqualTo(bare.out());
    assertThat(run.status()).isEqualTo(bare.status()).isEqualTo(status);
    if (!how.equals("halt")) {
      assertThat(Report.in(folder).countAt(Exiting.class, "hook")).isEqualTo(1);
    }
  }

  @Test
  void aHundredAttachesUnderLoad() {
    try (Running program =
        ClStack.JNA
            .launch(folder, Relay.class)
            .flags("-XX:+StartAttachListener")
            .start()
            .awaitOutput("ready")) {
      for (int i = 0; i < 100; i++) {
        Attached.load(program, Project.JAR, "quiet,file=" + i + ".pftrace");
        AttachIT.awaitRounds(program, 2);
        Attached.load(program, Project.JAR, "stop");
      }
      program.await(
          "the end of the agent's threads",
          () ->
              !new Command(folder, Jdk.V17.tool("jcmd"), program.pid(), "Thread.print")
                  .run()
                  .out()
                  .contains("\"gpuagent"));
      assertThat(program.finish().succeeded().messages())
          .allMatch(line -> line.matches("gpuagent: (recording to| +total +share) .*"));
    }
    assertThat(Project.traces(folder)).hasSize(100);
    Report report = Report.in(folder, ".");
    assertThat(report.complete()).isTrue();
    assertThat(report.count("blend")).isGreaterThan(100 * 6);
  }

  @ParameterizedTest
  @EnumSource(names = {"V17", "V25"})
  void aJvmWithJniButNoGpuStaysAsItIs(Jdk jdk, @TempDir Path temporary) {
    Launch launch =
        Way.withLate(new Launch(folder, NativeButNoGpu.class))
            .on(jdk)
            .flags("-Djava.io.tmpdir=" + temporary);
    Result bare = launch.run().succeeded();
    assertThat(bare.out()).startsWith("1 1 1 1\n");
    assertThat(launch.agent().run()).isEqualTo(bare);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aStopPutsEverythingBack() {
    try (Running program = obedient().agent().start().awaitOutput("ready")) {
      assertThat(program.ask("look")).isEqualTo("true 1 1 1 1");
      program.ask("open");
      assertThat(Integer.parseInt(program.ask("entries"))).isGreaterThan(40);
      Attached.load(program, Project.JAR, "stop");
      assertThat(program.ask("entries")).isEqualTo("0");
      assertThat(program.ask("look")).isEqualTo("false 1 1 1 1");
    }
  }

  @Test
  void anotherToolWorksBelowAndAbove() {
    for (boolean above : List.of(false, true)) {
      try (Running program = obedient().start().awaitOutput("ready")) {
        program.ask("open");
        program.ask(above ? "look" : "tool");
        Attached.load(program, Project.JAR, "file=first.pftrace");
        program.ask(above ? "tool" : "look");
        assertThat(program.ask("launch")).isEqualTo("1 1");
        Attached.load(program, Project.JAR, "stop");
        assertThat(program.ask("launch")).isEqualTo("2 2");
        Attached.load(program, Project.JAR, "file=second.pftrace");
        assertThat(program.ask("launch")).isEqualTo("3 3");
        program.finish().succeeded();
      }
      for (Path trace : Project.traces(folder)) {
        assertThat(Report.in(folder, trace).whole().count("add")).isEqualTo(1);
        assertThat(trace.toFile().delete()).isTrue();
      }
    }
  }

  @Test
  void aLayerOfTheLoadersSeesOnlyTheProgramsCalls() throws IOException {
    Quirks.under(ClStack.JNA.launch(folder, Awkward.class, "plain"), "").agent().run().succeeded();
    assertThat(Quirks.in(folder)).isEqualTo(new Quirks(0, 1, 0, 0));
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(200);
  }

  private Launch obedient() {
    return Way.withLate(new Launch(folder, Late.Obedient.class)).flags("-XX:+StartAttachListener");
  }
}
