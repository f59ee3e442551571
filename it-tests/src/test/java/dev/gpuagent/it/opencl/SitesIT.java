package dev.gpuagent.it.opencl;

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
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.EveryJoclCommand;
import dev.gpuagent.it.programs.EveryLwjglCommand;
import dev.gpuagent.it.programs.Observant;
import dev.gpuagent.it.programs.Sites;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The main job: exact times, on the right lines, with the program none the wiser. */
class SitesIT {
  @TempDir Path folder;

  /** The other way gives the same stacks at ten times the cost, so no other test would notice. */
  @ParameterizedTest
  @EnumSource(names = {"JOCL", "JOCL_JDK25"})
  void usesTheQuickHashOfStacks(ClStack stack) {
    assertThat(stack.launch(folder, Sites.class).agent("verbose").run().messages())
        .anyMatch(line -> line.contains("stacks are told apart by the JVM's own frames"));
  }

  /** The JVM cuts a Throwable at that depth, and gives none a frame with the second flag. */
  @ParameterizedTest
  @ValueSource(strings = {"-XX:MaxJavaStackTraceDepth=6", "-XX:-StackTraceInThrowable"})
  void stacksAreWholeHoweverLittleAThrowableHas(String flag) {
    ClStack.JOCL.launch(folder, Sites.class).flags(flag).agent(ClStack.SKIP).run();

    Report report = Report.in(folder).whole();
    assertThat(report.countAt(Sites.class, "first")).isEqualTo(100);
    assertThat(report.countAt(Sites.class, "second")).isEqualTo(100);
    assertThat(report.countAt(Sites.class, "deep")).isEqualTo(2);
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select max(depth) > 1500 from stack_profile_callsite"))
        .containsExactly("1");
  }

  @ParameterizedTest
  @EnumSource
  void agreesWithPoclAndLandsOnTheMarkedLines(ClStack stack) {
    Result bare = stack.launch(folder, Sites.class).run();
    Result run = PoclLog.keptBy(stack.launch(folder, Sites.class)).agent(ClStack.SKIP).run();
    assertThat(run.out()).contains("status -53", "result").isEqualTo(bare.out());
    assertThat(run.status()).isEqualTo(bare.status()).isEqualTo(3);
    assertThat(run.messages()).isEmpty();
    assertThat(run.err())
        .contains(
            "spin",
            Marks.line(Sites.class, "deep"),
            "busy",
            folder.resolve(Launch.TRACE).toString());

    Report report = Report.in(folder).whole();
    Map.of(
            "write", 1, "first", 100, "second", 100, "lambda", 30, "deep", 2, "thread", 1,
            "virtual", 40, "read", 1)
        .forEach(
            (mark, count) ->
                assertThat(report.countAt(Sites.class, mark)).as(mark).isEqualTo((long) count));
    assertThat(report.sites()).hasSize(8);
    assertThat(report.failedCalls())
        .singleElement()
        .satisfies(
            failure -> {
              assertThat(failure.site()).endsWith(Marks.line(Sites.class, "failing"));
              assertThat(failure.error()).isEqualTo("CL_INVALID_WORK_DIMENSION");
            });

    PoclLog log = PoclLog.in(folder);
    List<String> stamps = new ArrayList<>();
    for (String kernel : List.of("add", "blend", "spin")) {
      assertThat(report.count(kernel)).isEqualTo(log.named(kernel).size());
      assertThat(report.gpuNs(kernel)).isEqualTo(PoclLog.nanosecondsIn(folder, kernel));
      log.named(kernel)
          .forEach(
              entry ->
                  stamps.add(
                      kernel
                          + "\t"
                          + (entry.end() - entry.start())
                          + "\t"
                          + (entry.start() - entry.queued())
                          + "\t"
                          + (entry.start() - entry.submitted())));
    }
    List<List<String>> seen =
        Perfetto.query(
            folder.resolve(Launch.TRACE),
            "select name, dur, extract_arg(arg_set_id, 'queued_to_start_ns'), extract_arg(arg_set_id, 'submit_to_start_ns') from gpu_slice where name not like '% buffer'",
            "select count(*), sum(g.ts < s.ts), sum(g.dur = extract_arg(s.arg_set_id, 'debug.gpu_ns')) from flow join slice s on s.id = slice_out join gpu_slice g on g.id = slice_in",
            "select name from thread",
            "select max(depth) > 1500 from stack_profile_callsite");
    assertThat(seen.get(0)).containsExactlyInAnyOrderElementsOf(stamps);
    assertThat(seen.get(1)).containsExactly("275\t0\t275");
    assertThat(seen.get(2)).contains("main", Sites.ODD_THREAD);
    assertThat(seen.get(3)).containsExactly("1");
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "JNA.*")
  void recordsEveryKindOfCommand(ClStack stack) {
    PoclLog.keptBy(
            stack.launch(
                folder, stack.isLwjgl() ? EveryLwjglCommand.class : EveryJoclCommand.class))
        .agent()
        .run()
        .succeeded();
    Report report = Report.in(folder).whole();
    assertThat(report.failedCalls()).isEmpty();
    List<String> expected =
        new ArrayList<>(
            List.of(
                "kernel, add, 0",
                "kernel, blend, 0",
                "copy, write buffer, 100",
                "copy, read buffer, 104",
                "copy, copy buffer, 108",
                "fill, fill buffer, 112",
                "copy, write buffer rect, 32",
                "copy, read buffer rect, 32",
                "copy, copy buffer rect, 32",
                "other, map buffer, 116",
                "other, unmap mem object, 0",
                "other, migrate mem objects, 0",
                "copy, write image, 128",
                "copy, read image, 128",
                "copy, copy image, 128",
                "copy, copy image to buffer, 128",
                "copy, copy buffer to image, 128",
                "fill, fill image, 128",
                "fill, svm mem fill, 120",
                "copy, svm memcpy, 124",
                "other, svm map, 132",
                "other, svm unmap, 0"));
    if (stack.isLwjgl()) {
      expected.addAll(List.of("other, map image, 128", "other, unmap mem object, 0"));
    }
    assertThat(report.sites())
        .extracting(site -> site.kind() + ", " + site.name() + ", " + site.bytes())
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(PoclLog.in(folder).entries().stream().map(entry -> entry.end() - entry.start()))
        .containsAll(report.sites().stream().map(Report.Site::gpuNs).toList());

    List<List<String>> seen =
        Perfetto.query(
            folder.resolve(Launch.TRACE),
            "select int_value from gpu_slice join args using (arg_set_id) where name = 'add' and key like 'launch.%' order by key",
            "select cast(value as int) from counter join counter_track t on t.id = track_id where t.name like '%allocated memory' order by ts",
            "select distinct name from slice");
    assertThat(seen.get(0)).containsExactly("4", "3", "1", "8", "2", "1");
    assertThat(seen.get(1))
        .containsExactly(
            "1024", "2048", "2176", "2304", "2176", "2048", "6144", "10240", "6144", "2048");
    assertThat(seen.get(2))
        .contains(
            "clBuildProgram",
            "clCreateBuffer",
            "clReleaseMemObject",
            "clFinish",
            "clWaitForEvents",
            "clEnqueueBarrier");
  }

  @ParameterizedTest
  @EnumSource
  void hidesItsProfilingFromTheProgram(ClStack stack) {
    String bare = stack.launch(folder, Observant.class).run().succeeded().out();
    assertThat(stack.launch(folder, Observant.class).agent().run().succeeded().out())
        .contains("true, -7")
        .isEqualTo(bare);
    assertThat(Report.in(folder).whole().count("add")).isEqualTo(6);
  }

  @Test
  void choosesSitesByAppAndSkip() {
    new Launch(folder, Sites.class).agent().run();
    assertThat(Report.in(folder).named("blend"))
        .singleElement()
        .satisfies(site -> assertThat(site.site()).contains("Jocl.launch"));
    assertThat(
            Report.in(folder, Launch.TRACE, "--app", Sites.class.getName())
                .countAt(Sites.class, "second"))
        .isEqualTo(100);
    new Launch(folder, Sites.class).agent("app=" + Sites.class.getName()).run();
    assertThat(Report.in(folder).countAt(Sites.class, "second")).isEqualTo(100);
  }

  @Test
  void passesOverALibraryThatIsNotInTheMainClassesFolder() {
    Path library = folder.resolve("library.jar");
    new Command(
            Project.TEST_CLASSES,
            Jdk.V17.tool("jar"),
            "cf",
            library,
            "dev/gpuagent/it/programs/binding")
        .run()
        .succeeded();
    new Launch(folder, Sites.class).first(library).agent().run();
    assertThat(Report.in(folder).countAt(Sites.class, "second")).isEqualTo(100);
  }

  @Test
  void withoutStacksStillTimesEverything() {
    Result run = new Launch(folder, Sites.class).agent("STACKS=Off", " quiet ").run();
    assertThat(run.err()).isEmpty();
    Report report = Report.in(folder).whole();
    assertThat(report.count("blend")).isEqualTo(200);
    assertThat(report.sites()).extracting(Report.Site::site).containsOnlyNulls();
  }

  @Test
  void numbersDevicesOfTheSameName() {
    new Launch(folder, Awkward.class, "plain")
        .environment("POCL_DEVICES", "pthread pthread")
        .agent()
        .run()
        .succeeded();
    List<String> gpus =
        Perfetto.rows(
            folder.resolve(Launch.TRACE),
            "select substr(name, length(model) + 1), vendor != '' from gpu order by gpu");
    assertThat(gpus).containsExactly(" #0\t1", " #1\t1");
  }
}
