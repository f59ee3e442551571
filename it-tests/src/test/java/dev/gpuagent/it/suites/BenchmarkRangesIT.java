package dev.gpuagent.it.suites;

import static dev.gpuagent.it.suites.Suites.counts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each benchmark of a real JMH is a range, and its warm-up another. */
class BenchmarkRangesIT {
  static final String JMH =
      "org.openjdk.jmh:jmh-core:1.37 org.openjdk.jmh:jmh-generator-annprocess:1.37"
          + " net.sf.jopt-simple:jopt-simple:5.0.4 org.apache.commons:commons-math3:3.6.1";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void theMeasuredWorkIsApart(int forks) throws IOException {
    Suites suites = new Suites(folder, JMH).compile("acme.Bench");
    // As under a build tool, JMH, what it generates, and the benchmark each have their own place.
    Path generated = folder.resolve("generated");
    Files.move(
        folder.resolve("classes/acme/jmh_generated"),
        Files.createDirectories(generated.resolve("acme")).resolve("jmh_generated"));
    Path jar = suites.pack(folder.resolve("bench.jar"), "none");

    Result run =
        new Launch(folder, "org.openjdk.jmh.Main", "-f", forks, "-foe", true, "-rf", "csv")
            .first(jar, generated)
            .flags("-Djmh.ignoreLock=true")
            .agent("file=traces/")
            .run()
            .succeeded();

    assertThat(run.messages()).isEmpty();
    assertThat(Project.traces(folder)).hasSize(forks == 0 ? 1 : 3);
    Report report = Report.in(folder, "traces", "--by", "range").exact();
    Map<String, Long> counts = counts(report);
    assertThat(counts.remove("acme.Bench.crowd")).isEqualTo(samplesOfCrowd());
    assertThat(counts.remove("acme.Bench.crowd (warm-up)")).isPositive();
    assertThat(counts)
        .isEqualTo(
            counts(
                """
                  3 acme.Bench.shot(path=a/b, size=1)
                  6 acme.Bench.shot(path=a/b, size=2)
                202 acme.Bench.shot(path=a/b, size=1) (warm-up)
                204 acme.Bench.shot(path=a/b, size=2) (warm-up)
                """));
    assertThat(report.instances())
        .extracting(Report.Instances::range, Report.Instances::count)
        .containsExactlyInAnyOrder(
            tuple("acme.Bench.crowd", samplesOfCrowd()),
            tuple("acme.Bench.shot(path=a/b, size=1)", 3L),
            tuple("acme.Bench.shot(path=a/b, size=2)", 3L));
    assertThat(report.sites()).allMatch(site -> site.site().matches("acme.*\\(Bench.java:.*"));
    assertThat(report.at(Suites.line("acme.Bench", "shot")))
        .extracting(Report.Site::count)
        .containsExactly(15L);
  }

  @Test
  void aVersionThatHidesItsOperationsCostsOnlyTheirCount() {
    String source =
        """
        package org.openjdk.jmh.runner;
        public class InfraControl {
          enum Type { MEASUREMENT }
          public record Iteration(Type getType) {}
          public record Benchmark(String getBenchmark, java.util.List<String> getParamsKeys) {}
          Iteration iterationParams = new Iteration(Type.MEASUREMENT);
          Benchmark benchmarkParams = new Benchmark("acme.Later.add", java.util.List.of());
          public static void main(String[] arguments) {
            dev.gpuagent.it.suites.Device.launch(1);
            Later_jmhTest.add_jmhStub(new InfraControl(), "results");
            Later_jmhTest.add_jmhStub(new InfraControl(), "results");
          }
        }
        class Later_jmhTest {
          static void add_jmhStub(InfraControl control, Object results) {
            dev.gpuagent.it.suites.Device.launch(5);
          }
        }
        """;
    Suites suites =
        new Suites(folder, List.of())
            .compile(List.of(Project.write(folder.resolve("InfraControl.java"), source)));

    Result run = suites.launch("org.openjdk.jmh.runner.InfraControl").agent().run().succeeded();

    assertThat(run.messages())
        .singleElement()
        .asString()
        .contains("count iterations", "measuredOps");
    Report report = Report.in(folder, Launch.TRACE, "--by", "range").exact();
    assertThat(counts(report)).containsEntry("acme.Later.add", 10L);
    assertThat(report.instances())
        .extracting(Report.Instances::range, Report.Instances::count)
        .containsExactly(tuple("acme.Later.add", 2L));
  }

  private long samplesOfCrowd() {
    return Project.read(folder.resolve("jmh-result.csv"))
        .lines()
        .filter(line -> line.startsWith("\"acme.Bench.crowd\","))
        .mapToLong(line -> Long.parseLong(line.split(",")[3]))
        .sum();
  }
}
