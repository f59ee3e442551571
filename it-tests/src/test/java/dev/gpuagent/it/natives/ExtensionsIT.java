package dev.gpuagent.it.natives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.company.Driver;
import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.memory.MemoryChecks;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** OpenCL functions that a program gets as pointers. */
class ExtensionsIT {
  private static final String RESULT = "result " + CommandBuffers.RUNS + "\n";

  @TempDir Path folder;

  @ParameterizedTest(name = "{0}, queue properties {1}, attached: {2}")
  @CsvSource({
    "JOCL, 0, false",
    "JOCL, 0, true",
    "JNA, 1, false",
    "LWJGL, 0, false",
    "JNA_POCL7, 0, false",
    "JNA_POCL7, 0, true",
    "JNA_POCL7, 1, true"
  })
  void aRunIsOneSpanAroundItsKernels(ClStack stack, int queue, boolean attached) {
    Launch launch =
        launch(stack, CommandBuffers.class, "wait", "record", "run").flags("-Dqueue=" + queue);
    Result run = Attached.record(folder, PoclLog.keptBy(launch), attached);

    assertThat(run.out()).endsWith(RESULT);
    Report report = Report.in(folder).whole();
    Report.Site row = runs(report);
    assertThat(PoclLog.in(folder).named("spin")).hasSize(3 * CommandBuffers.RUNS);
    // An old queue's commands have no times in PoCL's log, but a kernel's 3 million steps take 1
    // ms.
    long kernelsNs =
        attached ? CommandBuffers.RUNS * 1_000_000L : busyNs(PoclLog.in(folder).named("spin"));
    assertThat(row.gpuNs()).isGreaterThanOrEqualTo(kernelsNs);
    if (!attached) {
      List<PoclLog.Entry> all = PoclLog.in(folder).entries();
      assertThat(row.gpuNs()).isLessThan(all.get(all.size() - 1).end() - all.get(0).queued());
    }
  }

  @Test
  void aBufferPastTheLimitRunsAndIsSaidToBeMissing() {
    Result run =
        launch(ClStack.JNA, CommandBuffers.class, "crowd", "record", "run")
            .agent()
            .run()
            .succeeded();

    assertThat(run.out()).endsWith(RESULT);
    assertThat(run.messages()).singleElement().asString().contains("clEnqueueCommandBufferKHR");
    assertThat(Report.in(folder).complete()).isFalse();
  }

  @Test
  void intelsRuntimeRunsThemToo() {
    Result run =
        Attached.record(
            folder, onIntel(launch(ClStack.JNA, CommandBuffers.class, "record", "run")), false);
    assertThat(run.out()).endsWith(RESULT);
    assertThat(runs(Report.in(folder).whole()).gpuNs())
        .isGreaterThan(CommandBuffers.RUNS * 1_000_000L);
  }

  @ParameterizedTest
  @EnumSource(names = {"JNA", "JNA_POCL7"})
  void resultsAreTheSameInEitherVersionOfTheExtension(ClStack stack) {
    List<String> outputs =
        Stream.of(false, true)
            .map(
                profiled -> {
                  Launch launch =
                      launch(stack, CommandBuffers.class, "record", "misuse")
                          .flags("-Dlater=" + (stack == ClStack.JNA_POCL7));
                  return (profiled ? launch.agent() : launch).run().succeeded().out();
                })
            .toList();
    assertThat(outputs.get(1))
        .isEqualTo(outputs.get(0))
        .containsPattern("(?m)^0 point \\d")
        .endsWith("result 1\n");
    Report report = Report.in(folder).whole();
    assertThat(report.count(CommandBuffers.NAME)).isOne();
    assertThat(report.failedCalls())
        .filteredOn(failure -> failure.call().equals("clEnqueueCommandBufferKHR"))
        .hasSizeGreaterThan(2);
  }

  @Test
  void aKeptPointerWorksAfterAStopAndIsSeenAtTheNextAttach() {
    Launch launch =
        launch(
            ClStack.JOCL,
            CommandBuffers.class,
            "record",
            "run",
            "wait",
            "record",
            "run",
            "wait",
            "run");
    try (Running program =
        launch.flags("-XX:+StartAttachListener").agent().start().awaitOutput("ready 1")) {
      Attached.load(program, Project.JAR, "stop");
      program.send("").awaitOutput("ready 2");
      Attached.load(program, Project.JAR, "file=second.pftrace");
      assertThat(program.finish().succeeded().out())
          .endsWith("result " + 3 * CommandBuffers.RUNS + "\n");
    }
    runs(Report.in(folder).whole());
    runs(Report.in(folder, "second.pftrace").whole());
  }

  @ParameterizedTest
  @CsvSource({
    "JNA, record wait run, clEnqueueCommandBufferKHR on what the agent did not see",
    "JNA, record run wait await, an OpenCL extension by a pointer from before",
    "JNA, record run wait run, clFinish waits for work",
    "JOCL, record run wait run, clFinish waits for work"
  })
  void workThatWasSetUpBeforeTheFirstAttachIsSaidToBeUnseen(
      ClStack stack, String steps, String reason) {
    Launch launch = launch(stack, CommandBuffers.class, (Object[]) steps.split(" "));
    assertUnseen(Attached.record(folder, launch, true), reason);
  }

  @ParameterizedTest(name = "attached: {0}")
  @ValueSource(booleans = {false, true})
  void lwjglsCallsAreRecordedOnceEvenWithOldPointers(boolean attached) {
    Result run =
        Attached.record(
            folder, ClStack.LWJGL_POCL7.launch(folder, LwjglExtensions.class), attached);
    assertThat(run.out()).endsWith("result 2\n");
    Report report = Report.in(folder).whole();
    assertThat(
            Stream.of("run", "copy")
                .flatMap(mark -> report.at(LwjglExtensions.class, mark).stream()))
        .extracting(site -> site.count() + " of " + site.name() + ", " + site.bytes())
        .containsExactly("1 of 2 x add in a command buffer, 0", "1 of memcpy intel, 8");
  }

  @Test
  void anUnknownFunctionThatLwjglCallsByItsAddressIsNamed() {
    String name = "clEnqueueSVMMemFillRectPOCL";
    assertUnseen(
        ClStack.LWJGL_POCL7.launch(folder, LwjglExtensions.class, name).agent().run().succeeded(),
        name);
  }

  @Test
  void withoutNativeInterceptionLwjglsCommandBuffersAreSaidToBeUnseen() {
    Result run =
        ClStack.LWJGL_POCL7
            .launch(folder, LwjglExtensions.class)
            .agent("native=off")
            .run()
            .succeeded();
    assertUnseen(run, "clEnqueueCommandBufferKHR, which only native interception records");
    assertThat(Report.in(folder).countAt(LwjglExtensions.class, "copy")).isOne();
  }

  @ParameterizedTest(name = "{0}, by the older function: {1}, attached: {2}")
  @CsvSource({"JNA, false, false", "JOCL, true, false", "JNA, false, true", "JNA, true, true"})
  void unifiedMemoryIsCountedAndTimedAsItsEventsSay(
      ClStack stack, boolean older, boolean attached) {
    Launch launch =
        onIntel(launch(stack, UnifiedMemory.class)).flags("-Dqueue=2", "-Dolder=" + older);
    Result run = Attached.record(folder, launch, attached);

    assertThat(run.out()).endsWith("result 7\n");
    Report report = Report.in(folder).whole();
    Map.of("fill", 1, "copy", 2, "migrate", 4)
        .forEach(
            (mark, part) ->
                assertThat(report.at(UnifiedMemory.class, mark))
                    .extracting(site -> site.count() + " of " + site.bytes())
                    .containsExactly("1 of " + UnifiedMemory.BYTES / part));
    for (String mark : List.of("fill", "copy")) {
      assertThat(run.out())
          .contains(mark + " " + report.at(UnifiedMemory.class, mark).get(0).gpuNs() + "\n");
    }
    assertThat(mebibytesHeld()).containsSubsequence("1", "3", "2", "0", "1").doesNotContain("7");
    assertThat(Stream.of("device", "shared", "host", "kept"))
        .flatExtracting(mark -> report.memoryAt(Marks.line(UnifiedMemory.class, mark)))
        .extracting(MemoryChecks::describe)
        .containsExactly(
            "device 0 0 " + UnifiedMemory.BYTES,
            "managed 0 0 " + 2 * UnifiedMemory.BYTES,
            "pinned 0 0 " + 4 * UnifiedMemory.BYTES,
            "device " + UnifiedMemory.BYTES + " 1 " + UnifiedMemory.BYTES);
  }

  @ParameterizedTest(name = "{0}, attached: {1}")
  @CsvSource({"OLDER, false", "NEWER, false", "NEWER, true"})
  void aLibraryThatIsLinkedToTheLoaderGetsStubsToo(String lookUp, boolean attached) {
    Path library = compile("linked", "-D" + lookUp, "-lOpenCL");
    Launch launch = onIntel(launch(ClStack.JOCL, UnifiedMemory.class)).flags("-Dlinked=" + library);
    assertThat(Attached.record(folder, launch, attached).out()).endsWith("result 7\n");
    assertThat(Report.in(folder).whole().countAt(UnifiedMemory.class, "copy")).isOne();
  }

  @ParameterizedTest
  @EnumSource(names = {"JOCL", "LWJGL", "JNA"})
  void anEnqueuedFreeGivesMemoryBack(ClStack stack) {
    launch(stack, EnqueuedFrees.class).agent().run().succeeded();
    assertThat(mebibytesHeld()).contains("2").doesNotContain("3").endsWith("0");
    assertThat(Report.in(folder).whole().findings())
        .extracting(Report.Finding::rule)
        .doesNotContain("leaked-memory");
  }

  @ParameterizedTest
  @ValueSource(strings = {"clEnqueueMagicACME", "clCommandMagicACME"})
  void aCallOfAnUnknownExtensionIsNamedOnce(String name) {
    Result run = unknown(3, name, name);
    assertThat(run.out()).isEqualTo("1171\n2171\n");
    assertUnseen(run, name);
  }

  @Test
  void aLookUpOrACallThatRunsNoWorkIsNotWorthALine() {
    Result run = unknown(3, "clRetainMagicACME", "clCommandFillBufferKHR");
    assertThat(run.out()).isEqualTo("1171\n2171\n");
    assertThat(run.messages()).noneMatch(line -> line.contains("not measured"));
    Report.in(folder).whole();
  }

  @Test
  void tooManyFunctionsStillWork() {
    Result run = unknown(200, "clEnqueueMagicACME");
    assertThat(run.out()).isEqualTo("1171\n");
    assertUnseen(run, "more OpenCL extension functions than can be followed");
  }

  private Result unknown(int lookUps, String... calls) {
    Path library = compile("extension");
    Object[] words = Stream.concat(Stream.of(library, lookUps), Stream.of(calls)).toArray();
    return launch(ClStack.JOCL, UnknownExtension.class, words).agent().run().succeeded();
  }

  private Path compile(String name, String... flags) {
    Path library = folder.resolve("lib" + name + ".so");
    Stream<Object> words =
        Stream.of("gcc", "-shared", "-fPIC", "it-tests/src/test/c/" + name + ".c", "-o", library);
    new Command(Project.ROOT, Stream.concat(words, Stream.of(flags)).toArray()).run().succeeded();
    return library;
  }

  private void assertUnseen(Result run, String reason) {
    assertThat(run.messages())
        .filteredOn(line -> line.endsWith("some work is not measured"))
        .singleElement()
        .asString()
        .contains(reason);
    Report report = Report.in(folder);
    assertThat(report.complete()).isFalse();
    assertThat(report.missing())
        .extracting(Report.Missing::reason)
        .singleElement()
        .asString()
        .startsWith("unseen work: ")
        .contains(reason);
  }

  private static Report.Site runs(Report report) {
    List<Report.Site> rows = report.at(CommandBuffers.class, "run");
    assertThat(rows)
        .as("%s", report.sites())
        .extracting(site -> site.count() + " of " + site.name() + " by " + site.timing())
        .containsExactly(CommandBuffers.RUNS + " of " + CommandBuffers.NAME + " by span");
    return rows.get(0);
  }

  /** Kernels overlap on a queue that runs out of order. */
  private static long busyNs(List<PoclLog.Entry> kernels) {
    long busyNs = 0;
    long untilNs = 0;
    for (PoclLog.Entry kernel :
        kernels.stream().sorted(Comparator.comparing(PoclLog.Entry::start)).toList()) {
      busyNs += Math.max(0, kernel.end() - Math.max(untilNs, kernel.start()));
      untilNs = Math.max(untilNs, kernel.end());
    }
    return busyNs;
  }

  private List<String> mebibytesHeld() {
    return Perfetto.rows(
        folder.resolve(Launch.TRACE),
        "select cast(value / 1048576 as int) from counter c join counter_track t on c.track_id = t.id"
            + " where t.name like '%emory%' order by ts, c.id");
  }

  private Launch launch(ClStack stack, Class<?> program, Object... arguments) {
    return stack
        .launch(folder, Stream.concat(Stream.of(program), Stream.of(arguments)).toArray())
        .first(Project.library("jna"));
  }

  private Launch onIntel(Launch launch) {
    return Driver.INTEL.choose(launch, folder);
  }
}
