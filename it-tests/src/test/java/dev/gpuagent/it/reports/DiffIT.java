package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gpuagent.it.findings.CudaMistakes;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiffIT {
  @TempDir Path folder;

  @Test
  void aSecondRunPasses() {
    record(Fixtures.SCENARIO);

    assertThat(diff("--fail-over", "1%").succeeded().out())
        .contains("Passed")
        .doesNotContain("new");
  }

  @Test
  void aSecondRunOnABusyCpuPasses() {
    Result result =
        Command.gpuagent(folder, "diff", Fixtures.CALM, Fixtures.DISTURBED, "--fail-over", 10)
            .run();

    assertThat(result.succeeded().out()).contains("592 ms", "2.70 s", "Passed", "cannot tell");
  }

  @Test
  void aRunThatLacksWorkFails() throws IOException {
    record(Fixtures.SCENARIO + "\ncupti drop 4");
    Result lossy = diff("--fail-over", "10");
    assertThat(lossy.status()).isEqualTo(1);
    assertThat(lossy.out()).contains("lacks the times of");

    byte[] whole = Files.readAllBytes(Path.of(Fixtures.CUDA.toString()));
    Files.write(folder.resolve(Launch.TRACE), Arrays.copyOf(whole, whole.length - 1));
    Result cut = diff("--fail-over", "10");
    assertThat(cut.status()).isEqualTo(1);
    assertThat(cut.out()).contains("Failed: the later recording is not complete");
  }

  @Test
  void aSlowerKernelFailsAndIsNamed() {
    record(Fixtures.SCENARIO + "\nkernel move 750 150");

    Result text = diff("--fail-over", "10");
    assertThat(text.status()).isEqualTo(1);
    assertThat(text.out())
        .startsWith("Regression: time per operation +50.0% (500 us -> 750 us) by move at")
        .doesNotContain("by accelerate");
    diff("--fail-over", "60").succeeded();
    String json = diff("--format", "json").succeeded().out();
    JsonObject site =
        JsonParser.parseString(json)
            .getAsJsonObject()
            .getAsJsonArray("sites")
            .get(0)
            .getAsJsonObject();
    assertThat(site.get("gpu_ns_before").getAsLong()).isEqualTo(200 * 500_000);
    assertThat(site.get("gpu_ns_after").getAsLong()).isEqualTo(200 * 750_000);
    assertThat(site.get("energy_j_after").getAsDouble()).isPositive();
  }

  @Test
  void eachTestIsJudgedByItselfAndAddedOrSkippedOnesAreListed() throws IOException {
    suite("main", "", "big=100000", "small=200", "other=200", "skipped=50000");
    suite("innocent", "", "big=100000", "small=200", "other=200", "added=200000");
    suite("slower", "", "big=100000", "small=2000", "other=200");

    assertThat(gate("main", "innocent").succeeded().out())
        .containsPattern("^Passed: .*3 ranges compared, 1 added, 1 missing")
        .containsPattern(
            "Missing from the later run:\\s+skipped\\s+Only in the later run:\\s+added");
    Result slower = gate("main", "slower", "-o", "comment.md");
    assertThat(slower.status()).isOne();
    assertThat(slower.err()).startsWith("Regression: time per operation +900.0%");
    assertThat(Files.readString(folder.resolve("comment.md")))
        .startsWith(
            "**Regression:** time per operation +900.0% (200 us -> 2.00 ms) in `small`, by `spin`")
        .contains("- `skipped`")
        .isEqualTo(gate("main", "slower", "--format", "markdown").out());
  }

  @Test
  void aSlowerKernelFailsARunOfFixedLengthEvenWithoutATimeline() {
    suite("main", "", "bench (warm-up)=100", "bench=1000");
    suite("same", "timeline=off", "bench (warm-up)=90000", "bench=1000");
    suite("slower", "timeline=off", "bench (warm-up)=100", "bench=3000");

    Result slower = gate("main", "slower");
    assertThat(slower.status()).isOne();
    assertThat(slower.out()).contains("time per operation +200.0% (1.00 ms -> 3.00 ms) in bench,");
    // On a loaded machine the two may last differently long, and then their counts are judged.
    assertThat(gate("main", "same").out()).doesNotContain("time per operation", "(warm-up)");
  }

  @Test
  void aRunThatIsSlowerOnTheHostIsToldOfAndGatedOnRequest() {
    for (String twin : List.of("fixed", "slow")) {
      new Launch(folder, CudaMistakes.class, "idle-gap", twin, 4)
          .onStandIn()
          .agent("file=" + twin + ".pftrace")
          .run()
          .succeeded();
    }

    Result unasked =
        Command.gpuagent(folder, "diff", "fixed.pftrace", "slow.pftrace", "--fail-over", 10)
            .run()
            .succeeded();
    assertThat(unasked.out())
        .contains(
            "wall time", "idle time", "host time", "peak memory", "which only --on wall gates")
        .containsPattern("came +idle-gap, .*Twin.compute");
    Result gated =
        Command.gpuagent(
                folder,
                "diff",
                "fixed.pftrace",
                "slow.pftrace",
                "--fail-over",
                10,
                "--on",
                "Wall, host")
            .run();
    assertThat(gated.status()).isEqualTo(1);
    assertThat(gated.out()).startsWith("Regression: ").contains("- wall time +", "- host time +");
    assertThat(Command.gpuagent(folder, "diff", "slow.pftrace", "fixed.pftrace").run().out())
        .containsPattern("went +idle-gap");
  }

  @Test
  void twoRunsOfOneProgramPassOnEveryMeasure() {
    for (String run : List.of("one", "other")) {
      Launch.example(folder, "CudaNBody", 200)
          .onStandIn(Fixtures.SCENARIO)
          .agent("file=" + run + ".pftrace")
          .run()
          .succeeded();
    }

    Result result =
        Command.gpuagent(
                folder,
                "diff",
                "one.pftrace",
                "other.pftrace",
                "--fail-over",
                10,
                "--on",
                "gpu,wall,host,memory,energy")
            .run();
    assertThat(result.succeeded().out()).contains("Passed").doesNotContain("Not judged");
    assertThat(
            Command.gpuagent(
                    folder,
                    "diff",
                    Fixtures.CALM,
                    Fixtures.DISTURBED,
                    "--fail-over",
                    10,
                    "--on",
                    "wall,host,memory,energy")
                .run()
                .succeeded()
                .out())
        .contains("Not judged: the earlier run has no figure for energy");
  }

  @Test
  void wrongUsageIsNoRegression() {
    assertThat(diff("--fail-over", "NaN").status()).isEqualTo(2);
    assertThat(diff("--on", "wall").err()).contains("--on needs --fail-over");
    assertThat(diff("--on", "speed").err()).contains("[gpu, bytes, wall, host, memory, energy]");
    assertThat(diff("--fail-over=10", "--on=,").err()).contains("--on names no measure");
    assertThat(diff("--format", "html").status()).isEqualTo(2);
    assertThat(diff("-o", "diff.html").err()).contains("diff writes text, json, csv or markdown");
  }

  private void suite(String run, String option, String... tests) {
    new Launch(folder, Stream.concat(Stream.of(GatedSuite.class), Stream.of(tests)).toArray())
        .onStandIn()
        .agent("file=" + run + ".pftrace", option)
        .run()
        .succeeded();
  }

  private Result gate(String before, String after, String... options) {
    Stream<String> words =
        Stream.of("diff", before + ".pftrace", after + ".pftrace", "--fail-over", "10");
    return Command.gpuagent(folder, Stream.concat(words, Stream.of(options)).toArray()).run();
  }

  private void record(String scenario) {
    Launch.example(folder, "CudaNBody", 200).onStandIn(scenario).agent().run().succeeded();
  }

  private Result diff(String option, String value) {
    return Command.gpuagent(folder, "diff", Fixtures.CUDA, Launch.TRACE, option, value).run();
  }
}
