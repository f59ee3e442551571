package dev.gpuagent.it.service;

import static dev.gpuagent.it.service.Kernels.EMBED_NS;
import static dev.gpuagent.it.service.Kernels.SCORE_NS;
import static dev.gpuagent.it.service.Kernels.SLOW_NS;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonObject;
import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.ranges.StagesLibrary;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests of a program that has OpenTelemetry's SDK itself. */
class SpansIT extends SdkRuns {
  @ParameterizedTest
  @CsvSource({"jcuda,on,", "jcuda,off,", "lwjgl,on,", "lwjgl,off,timeline=off"})
  void workIsUnderTheNameThatItsRootEndsWith(String binding, String sampling, String option) {
    Result run = run(program(binding, sampling, option == null ? "" : option), "renamed", "idle");

    Report report = exact();
    assertThat(ranges(report)).isEqualTo(Map.of("GET /late/{id}", 6L));
    assertThat(report.instances())
        .singleElement()
        .satisfies(
            row -> {
              assertThat(row.range()).isEqualTo("GET /late/{id}");
              assertThat(row.maxNs()).isEqualTo(3 * SCORE_NS + 3 * EMBED_NS);
              assertThat(row.slowest())
                  .extracting(Report.Instance::id)
                  .containsExactly(traces.get(0));
            });
    assertThat(run.err()).contains("GET /late/{id}").doesNotContain("no GPU");
  }

  @Test
  void anSdkOfAnotherShapeCostsOnlyTheRequests() {
    Path source =
        Project.write(
            folder.resolve("SdkSpanBuilder.java"),
            """
            package io.opentelemetry.sdk.trace;
            public class SdkSpanBuilder {
              Object startSpan() { return "a span"; }
              public static void main(String[] arguments) {
                var cl = dev.gpuagent.it.programs.binding.OpenCl.open();
                Object queue = cl.queue(0);
                Object add = cl.kernel("add", cl.buffer(1), 1);
                for (int i = 0; i < 3; i++) {
                  System.out.println(new SdkSpanBuilder().startSpan());
                  cl.launch(queue, add, 1);
                }
                cl.finish(queue);
              }
            }""");
    String[] words = {
      "-cp", Project.TEST_CLASSES.toString(), "-d", folder.toString(), source.toString()
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, words)).isZero();

    Result run =
        new Launch(folder, "io.opentelemetry.sdk.trace.SdkSpanBuilder")
            .withTestClasses()
            .first(folder)
            .agent()
            .run()
            .succeeded();

    assertThat(run.out().lines()).containsExactly("a span", "a span", "a span");
    assertThat(run.err()).containsOnlyOnce("this version of OpenTelemetry is not known");
    Report report = Report.in(folder).whole();
    assertThat(report.count("add")).isEqualTo(3);
    assertThat(report.instances()).isEmpty();
  }

  @Test
  void anOldSdkWillDo() {
    Launch launch = program("jcuda", "on", "");
    Stream.of("context", "api", "sdk-common", "sdk-trace")
        .forEach(
            name ->
                launch.first(
                    Project.artifact("io.opentelemetry:opentelemetry-" + name + ":1.10.1")));
    run(
        launch.first(Project.artifact("io.opentelemetry:opentelemetry-semconv:1.10.1-alpha")),
        "renamed");

    assertThat(ranges(exact())).isEqualTo(Map.of("GET /late/{id}", 6L));
  }

  @ParameterizedTest
  @ValueSource(strings = {"jcuda", "lwjgl"})
  void rangesNestInARequestAndNoRequestInAnother(String binding) {
    run(program(binding, "on", ""), "nested", "around", "twice", "message");

    Report report = exact();
    assertThat(ranges(report))
        .isEqualTo(
            Map.of(
                "nested",
                19L,
                "nested/step",
                3L,
                "apart",
                4L,
                "outer",
                2L,
                "consume",
                1L,
                "outer/inside",
                1L,
                "batched",
                2L,
                "batched/batch",
                2L,
                "one",
                1L,
                "other",
                2L));
    assertThat(instances(report))
        .isEqualTo(
            Map.of(
                "nested",
                19 * SCORE_NS,
                "nested/step",
                3 * SCORE_NS,
                "apart",
                4 * EMBED_NS,
                "outer/inside",
                SCORE_NS,
                "consume",
                SCORE_NS,
                "batched",
                2 * EMBED_NS,
                "batch",
                2 * EMBED_NS,
                "one",
                SCORE_NS,
                "other",
                2 * EMBED_NS));
    assertThat(operations(lookUp(traces.get(0)))).isEqualTo(19);
    assertThat(operations(lookUp("first"))).isEqualTo(3);
    assertThat(operations(lookUp("b1"))).isEqualTo(2);
    JsonObject both = lookUp(" 0123456789ABCDEF0123456789ABCDEF");
    assertThat(operations(both)).isEqualTo(3);
    assertThat(both.getAsJsonArray("instances")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"jcuda,V17", "jcuda,V21", "lwjgl,V25"})
  void itFollowsTheContextToOtherThreads(String binding, Jdk jdk) {
    int port = Http.freePort();
    String trace;
    try (Running program =
        program(binding, "on", "prometheus=" + port).on(jdk).start().awaitOutput("ready")) {
      trace = program.ask("threads").split("[ -]")[1];
      program.await(
          "its end", () -> Http.get(port, "/metrics").contains("gpuagent_instances_total"));
      program.ask("late");
      assertThat(program.finish().succeeded().err())
          .contains("20.0% of the GPU time of threads is in no instance");
    }

    Report report = exact();
    assertThat(ranges(report)).isEqualTo(Map.of("threads", 5L));
    assertThat(instances(report)).isEqualTo(Map.of("threads", 4 * SCORE_NS));
    assertThat(operations(lookUp(trace))).isEqualTo(5);
    assertThat(report("--id", trace).out()).contains("when it was over took 200 us more");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jcuda", "lwjgl"})
  void oneRequestShowsItsLinesItsWaitsAndWhoHadTheDevice(String binding) {
    run(program(binding, "on", ""), "child", "contending");

    Report.Instances victim =
        exact().instances().stream()
            .filter(row -> row.range().equals("victim"))
            .findAny()
            .orElseThrow();
    assertThat(victim.maxBytes()).isEqualTo(4096);
    JsonObject one = lookUp(traces.get(2));
    JsonObject other = one.getAsJsonArray("others").get(0).getAsJsonObject();
    assertThat(one.getAsJsonArray("others")).hasSize(1);
    assertThat(other.get("range").getAsString()).isEqualTo("hog");
    assertThat(other.get("chief_id").getAsString()).isEqualTo(traces.get(1));
    assertThat(other.get("gpu_ns").getAsLong())
        .isBetween(SLOW_NS, 3 * SLOW_NS)
        .isLessThanOrEqualTo(victim.queuedMaxNs());
    assertThat(victim.queuedMaxNs() + victim.gpuNs()).isEqualTo(one.get("launched_ns").getAsLong());
    assertThat(one.getAsJsonArray("waits").get(0).getAsJsonObject().get("wait_ns").getAsLong())
        .isEqualTo(victim.waitMaxNs())
        .isGreaterThan(SLOW_NS);
    assertThat(report("--id", traces.get(2)).succeeded().out())
        .containsSubsequence(
            "victim",
            "score",
            Framework.SDK.line("victim"),
            "It waited for the device in:",
            "cuMemcpyDtoH",
            Framework.SDK.line("download"),
            "the device also ran:",
            traces.get(1),
            "hog");
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select name from slice where category = 'range' order by ts"))
        .containsExactly("child", "hog", "victim");
  }

  @Test
  void nvtxRangesNestInsideAndALibrarysWorkerLaunchesForTheRequest() {
    run(StagesLibrary.offer("libstages.so", program("jcuda", "on", "")), "library");

    assertThat(ranges(exact()))
        .isEqualTo(
            Map.of(
                "library", 5L, "library/decode", 2L, "library/run", 3L, "library/run/batch", 3L));
    assertThat(operations(lookUp(traces.get(0)))).isEqualTo(5);
  }

  @Test
  void openClRequestsEqualPoclsLog() {
    run(PoclLog.keptBy(program("jcuda", "on", "")), "openCl");

    Report.Instances row = Report.in(folder).whole().instances().get(0);
    assertThat(row.range() + " " + row.count()).isEqualTo("GET /sum 50");
    assertThat(row.gpuNs()).isEqualTo(PoclLog.nanosecondsIn(folder, "add"));
    assertThat(row.maxNs())
        .isEqualTo(
            PoclLog.in(folder).named("add").stream()
                .mapToLong(one -> one.end() - one.start())
                .max()
                .orElseThrow());
  }

  @Test
  void eachRequestHasItsJoulesAtItsRangesPower() {
    run(program("jcuda", "on", "timeline=off"), "steady");

    Map<String, Report.Instances> rows =
        exact().instances().stream().collect(toMap(Report.Instances::range, row -> row));
    assertThat(rows.get("hot").energyMaxJ())
        .isCloseTo(400 * 900 * SCORE_NS / 1e9, withinPercentage(10));
    assertThat(rows.get("cool").energyMaxJ())
        .isCloseTo(150 * 500 * EMBED_NS / 1e9, withinPercentage(10));
    assertThat(report("--by", "instance", "--format", "csv").succeeded().out().lines())
        .hasSize(3)
        .anyMatch(line -> line.startsWith("range,count,gpu_ns,median_ns,p99_ns,max_ns,wait_ns,"))
        .anyMatch(line -> line.matches("hot,12,1440000000,\\d+,\\d+,180000000,.*"));
  }

  @Test
  void anIdThatIsNotThereGetsTheReason() {
    run(program("jcuda", "on", "timeline=off"), "child", "idle");

    assertThat(report("--id", traces.get(0)).succeeded().out())
        .contains("200 us", "not on the timeline");
    Result unknown = report("--id", traces.get(1));
    assertThat(unknown.status()).isEqualTo(1);
    assertThat(unknown.err())
        .contains("no request", traces.get(1), "only the slowest ids are kept");
    assertThat(report("--id", "x", "--format", "html").err())
        .contains("--id gives only text or json");
    assertThat(report("--id", "x", "--from", "1s").err()).contains("--id does not go with --from");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jcuda", "lwjgl"})
  void memoryIsUnderTheFinalNameToo(String binding) {
    run(program(binding, "on", ""), "child", "allocating");

    assertThat(exact().rangeMemory())
        .extracting(row -> row.range() + " " + row.liveBytes())
        .containsExactly("POST /models " + (3 << 20));
  }

  @Test
  void withoutTheSourceThereAreNoRequests() {
    run(program("jcuda", "on", "ranges=nvtx+tests"), "child");

    assertThat(ranges(exact())).isEmpty();
  }

  @Test
  void aRequestThatOutlastsTheWaitIsCountedAndItsRenamingIsTold() {
    int port = Http.freePort();
    try (Running program =
        program("jcuda", "on", "prometheus=" + port).start().awaitOutput("ready")) {
      Stream.of("begin", "child").forEach(program::ask);
      program.await("its work", () -> Http.get(port, "/metrics").contains("range=\"long\""));
      Stream.of("child", "end").forEach(program::ask);
      program.finish().succeeded();
    }

    Report report = Report.in(folder);
    assertThat(report.count("score")).isEqualTo(2);
    assertThat(instances(report)).isEqualTo(Map.of("longer", 2 * SCORE_NS));
    assertThat(report.missing())
        .singleElement()
        .matches(
            loss -> loss.reason().endsWith("of 'longer' is under 'long'") && loss.count() == 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jcuda", "lwjgl"})
  void afterAnAttachARequestUnderWayIsARangeButNoInstance(String binding) {
    Launch launch = Framework.SDK.launch(folder, binding, "on").onStandIn(Kernels.SCENARIO);
    try (Running program = launch.flags("-XX:+StartAttachListener").start().awaitOutput("ready")) {
      program.ask("begin");
      Command.gpuagent(folder, "attach", program.pid(), "-f", Launch.TRACE).run().succeeded();
      Stream.of("child", "end", "contending").forEach(program::ask);
      Command.gpuagent(folder, "stop", program.pid()).run().succeeded();
      program.ask("child");
      assertThat(program.finish().succeeded().err()).isEmpty();
    }

    Report report = Report.in(folder).exact();
    assertThat(ranges(report).keySet())
        .hasSize(3)
        .contains("hog", "victim")
        .anyMatch(name -> name.startsWith("long"));
    assertThat(instances(report)).containsOnlyKeys("hog", "victim");
  }

  @Test
  void itsClassesStartAsTheyDoWithoutTheAgent() {
    List<List<String>> orders = new ArrayList<>();
    for (String option : List.of("ranges=off", "")) {
      run(program("jcuda", "on", option).flags("-Xlog:class+init=info:file=init.log"), "nested");
      orders.add(
          Project.read(folder.resolve("init.log"))
              .lines()
              .filter(
                  line ->
                      line.contains("Initializing 'io/opentelemetry/") && !line.contains("Lambda"))
              .map(line -> line.split("'")[1])
              .toList());
    }

    assertThat(orders.get(1)).hasSizeGreaterThan(30).isEqualTo(orders.get(0));
  }
}
