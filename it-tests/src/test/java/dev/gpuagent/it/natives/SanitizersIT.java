package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.attach.AttachIT;
import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.EveryLwjglCommand;
import dev.gpuagent.it.programs.Framework;
import dev.gpuagent.it.programs.Observant;
import dev.gpuagent.it.programs.Relay;
import dev.gpuagent.it.ranges.NvtxProgram;
import dev.gpuagent.it.ranges.StagesLibrary;
import dev.gpuagent.it.ranges.WaitingChecks;
import dev.gpuagent.it.ranges.WaitingProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent's C, in real JVMs, under AddressSanitizer and UndefinedBehaviorSanitizer. */
class SanitizersIT {
  @TempDir static Path built;
  private static Path jar;
  private static String preload;

  @TempDir Path folder;

  @BeforeAll
  static void build() throws IOException {
    jar = ChangedJar.blindToLwjgl(ChangedJar.sanitized(built));
    preload =
        new Command(built, "gcc", "-print-file-name=libasan.so").run().succeeded().out().strip();
  }

  @Test
  void everyCommandIsAsBytecodeInterceptionSeesIt() {
    ClStack.LWJGL
        .launch(folder, EveryLwjglCommand.class)
        .agent("file=java.pftrace")
        .run()
        .succeeded();
    Result run = run(ClStack.LWJGL.launch(folder, EveryLwjglCommand.class), "native=on");
    assertThat(run.err()).containsPattern("Native interception saw \\d+ OpenCL calls\\.");
    assertThat(facts(Launch.TRACE)).hasSizeGreaterThan(60).isEqualTo(facts("java.pftrace"));
  }

  @Test
  void queuesKeepTheirDisguise() {
    assertThat(run(ClStack.JNA.launch(folder, Observant.class), "").out())
        .isEqualTo(ClStack.JNA.launch(folder, Observant.class).run().out());
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(6);
  }

  @Test
  void shadowQueuesComeAndGoUnderLoad() {
    try (Running program =
        sanitize(ClStack.JNA.launch(folder, Relay.class))
            .flags("-XX:+StartAttachListener")
            .start()
            .awaitOutput("ready")) {
      for (int i = 0; i < 3; i++) {
        Attached.load(program, jar, "quiet,file=" + i + ".pftrace");
        AttachIT.awaitRounds(program, 20);
        Attached.load(program, jar, "stop");
      }
      program.finish().succeeded();
    }
    assertThat(Report.in(folder, ".").count("blend")).isGreaterThan(3 * 20 * 6);
  }

  @Test
  void cudaCallsAndForeignThreads() {
    run(new Launch(folder, Framework.User.class).onStandIn(), "");
    assertThat(Report.in(folder).whole().count("framework_kernel")).isEqualTo(18);
  }

  @Test
  void rangesAndAFrameworksOwnThread() {
    run(StagesLibrary.launch(folder, NvtxProgram.class, "limits", "overlapping").onStandIn(), "");
    assertThat(Report.in(folder).count("nothing")).isEqualTo(30);
    run(StagesLibrary.launch(folder, WaitingProgram.class, "alternate").onStandIn(), "");
    WaitingChecks.alternate(Report.in(folder));
  }

  @Test
  void hooksAddUpTheirCalls() {
    run(Way.withLate(new Launch(folder, HeldUp.class)), "memory=1m");
    assertThat(Report.in(folder).exact().count("add")).isEqualTo(HeldUp.LAUNCHES);
  }

  private Result run(Launch launch, String options) {
    Result run =
        sanitize(launch).flags("-javaagent:" + jar + "=file=" + Launch.TRACE + "," + options).run();
    assertThat(run.succeeded().messages()).isEmpty();
    return run;
  }

  /** The JVM takes its own signals and frees little, and PoCL brings its own signal stack. */
  private static Launch sanitize(Launch launch) {
    return launch
        .preload(preload)
        .environment(
            "ASAN_OPTIONS",
            "handle_segv=0:use_sigaltstack=0:detect_leaks=0:alloc_dealloc_mismatch=0");
  }

  private List<String> facts(String trace) {
    Stream<String> sites =
        Report.in(folder, trace).whole().sites().stream()
            .map(
                site ->
                    List.of(site.site(), site.kind(), site.name(), site.count(), site.bytes())
                        .toString())
            .sorted();
    return Stream.concat(
            sites,
            Perfetto.query(
                    folder.resolve(trace),
                    "select key, int_value from gpu_slice join args using (arg_set_id) where key like 'launch.%' order by ts, key",
                    "select cast(value as int) from counter join counter_track t on t.id = track_id where t.name like '%allocated memory' order by ts",
                    "select name, extract_arg(arg_set_id, 'debug.blocking') from slice where name like 'cl%' order by ts")
                .stream()
                .flatMap(List::stream))
        .toList();
  }
}
