package dev.gpuagent.it.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** top on a JVM that has no agent. */
class TopIT {
  private static final String CLEAR = "\033[H\033[J";

  @TempDir static Path folder;
  private static Running program;

  @BeforeAll
  static void start() {
    program =
        new Launch(folder, Busy.class)
            .flags("-XX:+StartAttachListener")
            .start()
            .awaitOutput("ready");
  }

  @AfterAll
  static void theProgramNoticedNothing() {
    try (Running ended = program) {
      assertThat(ended.finish().succeeded().err()).isEmpty();
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void intoAPipeItPrintsOneTableAndEndsItsRecording() {
    String table = "";
    for (int tries = 0; tries < 10 && !table.contains("  add"); tries++) {
      try (Running top = Command.gpuagent(folder, "top", program.pid()).start()) {
        workUntil(() -> !(top.out() + top.err()).isEmpty());
        table = top.finish().succeeded().out();
      }
    }
    assertThat(table)
        .containsOnlyOnce("kernel, call site")
        .containsPattern("GPU 0 .*: busy [\\d.]+%")
        .contains("  add", "binding.Jocl.launch(")
        .doesNotContain("\033", "~");
    assertThat(status()).isEqualTo("not recording");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onATerminalItRefreshesUntilItQuitsOrIsKilled(boolean killed) {
    String command =
        "exec '%s' -jar '%s' top %d".formatted(Jdk.V17.tool("java"), Project.JAR, program.pid());
    try (Running terminal = new Command(folder, "script", "-qfc", command, "/dev/null").start()) {
      workUntil(
          () ->
              Arrays.stream(terminal.out().split(Pattern.quote(CLEAR)))
                      .filter(table -> table.contains("  add"))
                      .count()
                  > 1);
      assertThat(status()).isEqualTo("recording for top, without a trace");

      ProcessHandle top =
          ProcessHandle.of(terminal.pid()).orElseThrow().children().findFirst().orElseThrow();
      assertThat(killed ? top.destroyForcibly() : top.destroy()).isTrue();
      assertThat(terminal.awaitEnd().out()).doesNotContain("gpuagent:");
    }
    program.await("the end of the recording", () -> !killed || status().equals("not recording"));
    assertThat(status()).isEqualTo("not recording");
  }

  @Test
  void aRangeThatClosesBetweenTwoRecordingsIsNotInTheSecond(@TempDir Path traces) {
    Command.gpuagent(traces, "attach", program.pid(), "-f", "first.pftrace").run().succeeded();
    program.ask("open");
    Command.gpuagent(traces, "stop", program.pid()).run().succeeded();
    program.ask("close");
    Command.gpuagent(traces, "attach", program.pid(), "-f", Launch.TRACE).run().succeeded();
    program.ask("ids 1");
    Command.gpuagent(traces, "stop", program.pid()).run().succeeded();

    assertThat(Report.in(traces).groups().get("range"))
        .extracting(Report.Group::name)
        .containsExactly("request");
  }

  private static void workUntil(BooleanSupplier done) {
    program.await("top", () -> program.ask("ids 1").equals("done") && done.getAsBoolean());
  }

  private static String status() {
    return Command.gpuagent(folder, "status", program.pid()).run().succeeded().out().strip();
  }
}
