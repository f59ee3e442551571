package dev.gpuagent.it.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.natives.Attached;
import dev.gpuagent.it.programs.ContextEnds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What NVIDIA's headers say, on a stand-in that does the same. */
class VendorsIT {
  private static final Path BUILT = Project.TARGET.resolve("standin");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"otherClientFirst, 100", "otherClientLater, 80"})
  void yieldsToASecondCuptiClient(String habit, int theirs) {
    buildOtherClient();
    Result run = launch(habit).onStandIn().agent().run().succeeded();

    assertThat(run.messages())
        .singleElement()
        .asString()
        .contains("timing with CUDA events", "another tool");
    assertThat(Integer.parseInt(run.out().strip())).isBetween(theirs, 100);
    Report report = Report.in(folder);
    assertThat(report.count("spin") + report.untimed()).isEqualTo(100);
    assertThat(report.named("spin")).extracting(Report.Site::timing).containsExactly("cuda_events");
  }

  @Test
  void aStopLetsAnotherToolSubscribe() {
    buildOtherClient();
    try (Running program = launch("takesTurns").onStandIn().start().awaitOutput("ready")) {
      assertThat(timingOfRecording(program, "first")).isEqualTo("device");
      assertThat(program.ask("subscribe")).isEqualTo("0");
      assertThat(timingOfRecording(program, "second")).isEqualTo("cuda_events");
      assertThat(program.ask("unsubscribe")).isEqualTo("0");
      assertThat(timingOfRecording(program, "third")).isEqualTo("device");
    }
  }

  private String timingOfRecording(Running program, String name) {
    Attached.load(program, Project.JAR, "file=" + name + ".pftrace");
    program.ask("launch");
    Attached.load(program, Project.JAR, "stop");
    Report report = Report.in(folder, name + ".pftrace").whole();
    assertThat(report.count("spin")).isEqualTo(5);
    return report.named("spin").get(0).timing();
  }

  @Test
  void leavesAFrameworkItsOwnLibcuptiOfTheSameName() throws IOException {
    buildOtherClient("-Wl,--disable-new-dtags,-rpath," + folder.resolve("own"));
    Files.copy(
        BUILT.resolve("cuda-12/cupti/libcupti.so.12"),
        Files.createDirectory(folder.resolve("own")).resolve("libcupti.so.12"));

    assertThat(launch("frameworkWithItsOwnCupti").onStandIn().agent().run().succeeded().out())
        .isEqualTo("true\n");
    assertThat(Report.in(folder).whole().named("spin"))
        .extracting(Report.Site::timing)
        .containsExactly("device");
  }

  @Test
  void goesOnPastALibcuptiThatIsTooNewForTheDriver() throws IOException {
    new Launch(folder, "-version").onStandIn("cuda 13").run().succeeded();
    Path first = Files.createDirectories(folder.resolve("cuda/lib"));
    Files.createSymbolicLink(folder.resolve("nvidia"), Project.CACHE);
    Files.createSymbolicLink(
        first.resolve("libcupti.so"), BUILT.resolve("cuda-13/cupti/libcupti.so.13"));
    Launch launch =
        launch("polls")
            .onStandIn("driver-version 12060")
            .through(
                "sh", "-c", "LD_LIBRARY_PATH=$0:$LD_LIBRARY_PATH exec \"$@\"", first.toString());

    assertThat(launch.agent().run().succeeded().messages()).isEmpty();
    assertThat(Report.in(folder).whole().gpuNs("spin")).isEqualTo(300_000_000);
  }

  @Test
  void neverTurnsOnTheCuptiWhoseKernelRecordsCannotBeTurnedOff() {
    assertThat(
            launch("polls")
                .onStandIn("cuda 13", "cupti version 130000")
                .agent()
                .run()
                .succeeded()
                .messages())
        .singleElement()
        .asString()
        .contains("before Update 1");
    assertThat(Report.in(folder).whole().named("spin"))
        .extracting(Report.Site::timing)
        .containsExactly("cuda_events");
  }

  @Test
  void pollingMakesNoRecordsAndTheDriversReserveIsNotUsedMemory() {
    launch("polls").onStandIn("cuda 13").agent().run().succeeded();

    assertThat(new Truth(folder).count("records-of-polling")).isZero();
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select cast(max(value) as int) from counter join counter_track t on t.id = track_id where t.name = 'GPU 0 memory used'"))
        .containsExactly("0");
  }

  @Test
  void onlyTheLastReleaseEndsThePrimaryContext() {
    launch("releasesWhatOthersHold")
        .onStandIn("stale-events-crash")
        .agent("cupti=off")
        .run()
        .succeeded();

    assertThat(Report.in(folder).whole().gpuNs("spin")).isGreaterThanOrEqualTo(1_499_000_000);
  }

  @Test
  void copiesThatTouchTheHostBlockWhateverTheirForm() {
    launch("copies").onStandIn().agent().run().succeeded();

    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select name, extract_arg(arg_set_id, 'debug.blocking') is not null from slice where category = 'copy' and dur > 0 order by ts"))
        .containsExactly("cudaMemcpy\t1", "cuMemcpy\t0", "cuMemcpy2D\t1", "cublasSetVector\t1");
  }

  @Test
  void eventsGoOnTheThreadsOwnDefaultStream() {
    launch("twoThreadsOfLwjgl")
        .onStandIn("kernel long 1000000 300")
        .agent("cupti=off")
        .run()
        .succeeded();

    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select count(distinct track_id), max(ts) < min(ts + dur) from gpu_slice"))
        .containsExactly("2\t1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "cupti=off"})
  void memoryEndsWithItsContext(String option) {
    new Launch(folder, ContextEnds.class).onStandIn().agent(option).run().succeeded();
    assertThat(holders())
        .singleElement()
        .asString()
        .endsWith(Marks.line(ContextEnds.class, "leaked"));
    assertThat(memoryInMib()).endsWith("12").contains("28");

    new Launch(folder, ContextEnds.class, "reset").onStandIn().agent(option).run().succeeded();
    assertThat(holders()).isEmpty();
    assertThat(memoryInMib()).endsWith("0");
  }

  private List<String> holders() {
    return Report.in(folder).whole().memory().stream()
        .filter(row -> row.liveCount() > 0)
        .map(Report.Memory::site)
        .toList();
  }

  private List<String> memoryInMib() {
    return Perfetto.rows(
        folder.resolve(Launch.TRACE),
        "select cast(value as int) >> 20 from counter c join counter_track t on t.id = track_id"
            + " where t.name like '%allocated memory' order by ts, c.id");
  }

  private Launch launch(String habit) {
    return new Launch(folder, Habits.class, habit);
  }

  private void buildOtherClient(String... more) {
    new Launch(folder, "-version").onStandIn().run().succeeded();
    Path jni = Jdk.V17.tool("java").resolveSibling("../include");
    List<Object> words =
        new ArrayList<>(
            List.of(
                "gcc",
                "-Wall",
                "-Werror",
                "-shared",
                "-fPIC",
                "-o",
                "libother.so",
                "-isystem",
                Project.CACHE.resolve("cuda-12/targets/x86_64-linux/include"),
                "-I" + jni,
                "-I" + jni + "/linux",
                Project.ROOT.resolve("it-tests/src/test/c/other_client.c"),
                BUILT.resolve("cuda-12/cupti/libcupti.so.12")));
    words.addAll(List.of(more));
    new Command(folder, words).run().succeeded();
  }
}
