package dev.gpuagent.it.reports;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gpuagent.it.findings.CudaMistakes;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The page's figures agree with each other, and with those of the other formats. */
class HtmlFiguresIT {
  private static final Pattern IDLE =
      Pattern.compile("Why the device was idle \\((\\S+ \\S+) ([^)]+)\\)");
  private static final String HELPERS =
      """
      const tile = (title) => [...one(".tile", title).children].slice(1).map((it) => it.textContent);
      const ns = (text) => {
        const [, number, unit] = /([\\d.]+) (ns|\\u00b5s|ms|s)\\b/.exec(text);
        return number * { ns: 1, "\\u00b5s": 1e3, ms: 1e6, s: 1e9 }[unit];
      };
      """;

  @TempDir static Path folder;

  @BeforeAll
  static void record() throws IOException {
    try (Running first = start("pair/a");
        Running second = start("pair/b")) {
      first.awaitOutput("ready");
      second.awaitOutput("ready");
      first.send("go");
      second.send("go");
      first.finish().succeeded();
      second.finish().succeeded();
    }
    copy("partial", Fixtures.TIMELINE, Fixtures.TOTALS);
    copy("unrelated", Fixtures.CUDA, Fixtures.OPENCL, Fixtures.CALM);
    copy("tour", Project.TEST_CLASSES.resolve("dev/gpuagent/it/hardware/h200-tour.pftrace"));
  }

  @ParameterizedTest
  @CsvSource({
    "tour, since the first GPU call, ''",
    "partial, on the timeline, ', summed over 2 processes'",
    "pair, since the first GPU call, ', summed over 2 processes and 2 devices'"
  })
  void thereIsOneIdleTotalAndItIsTheTextReports(String traces, String scope, String summed) {
    Matcher text = IDLE.matcher(report(traces));
    assertThat(text.find()).isTrue();
    assertThat(text.group(2)).isEqualTo(scope);
    String idle = text.group(1);

    List<String> said =
        browse(
            traces,
            """
            const row = one("#totals tr", "Idle");
            say(row.cells[0].textContent + ": " + row.cells[2].textContent);
            one("#idle-flame").click();
            say(one("#frames button").textContent);
            say(texts("#idle-total"));
            one("#more-causes")?.click();
            say(d3.sum(all("tr.cause"), (cause) => ns(cause.cells[1].textContent)) / ns(row.cells[2].textContent));
            """);

    assertThat(said.subList(0, 2)).containsExactly("Idle " + scope + ": " + idle, "all: " + idle);
    assertThat(said.get(2)).startsWith("Idle for " + idle + " " + scope + summed + ".");
    assertThat(Double.parseDouble(said.get(3))).as("the causes' sum").isBetween(0.99, 1.01);
  }

  @Test
  void withoutATimelineThereIsNoIdleTotalAndAGapSaysWhy() {
    new Launch(folder, Shop.class).onStandIn().agent("timeline=off").run().succeeded();

    List<String> said =
        browse(
            Launch.TRACE,
            """
            say(one("#totals tr", "Idle").cells[2].textContent);
            const chart = one("#devices svg");
            for (let i = 0; i < 50; i++) {
              press(chart, "Enter");
              say(texts(".answer"));
              press(chart, "ArrowRight");
            }
            """);

    assertThat(said.get(0)).isEqualTo("-");
    assertThat(said)
        .doesNotContain("")
        .anyMatch(answer -> answer.endsWith("the work around it may not be on the timeline."));
  }

  @Test
  void theBusyTileAndTheFirstLineAddUp() {
    List<String> said =
        browse(
            "tour",
            """
            say(parseFloat(tile("Device busy")[0]) + parseFloat(/idle for (.*)/.exec(texts("#bound p"))[1]));
            """);
    assertThat(Double.parseDouble(said.get(0))).isBetween(99.85, 100.15);
  }

  @Test
  void sumsOverProcessesSideBySideSaySo() {
    List<String> said =
        browse(
            "pair",
            """
            say(ns(tile("Wall time")[0]));
            say(tile("GPU time").join(" "));
            say(tile("Energy")[1]);
            say(texts("#totals > p"));
            """);

    assertThat(Double.parseDouble(said.get(0)) / json("pair").get("wall_ns").getAsLong())
        .isBetween(0.99, 1.01);
    assertThat(said.subList(1, 3))
        .containsExactly("4.76 s summed over 2 processes and 2 devices", "of 2 devices");
    assertThat(said.get(3)).startsWith("The times are summed over 2 processes and 2 devices");
  }

  @Test
  void processesSideBySideSaveNoMoreThanTheRunTook() {
    List<String> said =
        browse(
            "pair",
            """
            say(texts("#findings .rule"));
            say(d3.sum(all("#findings .cost:not(:empty)"), (cost) => ns(cost.textContent)));
            """);

    assertThat(said.get(0)).contains("idle-gap");
    // The page rounds to three digits.
    assertThat(Double.parseDouble(said.get(1)))
        .isPositive()
        .isLessThan(1.005 * json("pair").get("wall_ns").getAsLong());
  }

  @Test
  void itTellsWhatBoundsTheRunAndHowAKernelWasLaunched() {
    String script =
        """
        say(texts("#bound p")); say(texts("#bound code")); say(texts("#findings .cost"));
        all("tr.site")[0].click();
        say(texts(".launch dd"));
        say(texts("tr.site .aside"));
        """;
    new Launch(folder, CudaMistakes.class, "low-occupancy", "slow", 10)
        .onStandIn(CudaMistakes.SCENARIO)
        .agent()
        .run()
        .succeeded();
    List<String> slow = browse(Launch.TRACE, script);
    new Launch(folder, CudaMistakes.class, "repeated-upload", "fixed", 20)
        .onStandIn(CudaMistakes.SCENARIO)
        .agent()
        .run()
        .succeeded();
    List<String> fixed = browse(Launch.TRACE, script);

    assertThat(slow.get(0)).startsWith("The run is bound by the kernel greedy");
    assertThat(slow.get(1)).isEmpty();
    assertThat(slow.get(2)).contains("saves up to 1.40 s");
    assertThat(slow.get(3))
        .containsSubsequence(
            "2,112", "256", "200 per thread", "at most 12.5%, limited by registers", "16");
    assertThat(fixed.get(1)).startsWith("ncu ").contains("spin");
    assertThat(fixed.get(4)).contains("9.91 GB/s");
  }

  @Test
  void theTileCountsTheFindingsThatAreListed() {
    List<JsonElement> findings = json("tour").getAsJsonArray("findings").asList();
    long minor =
        findings.stream().filter(it -> it.getAsJsonObject().get("minor").getAsBoolean()).count();
    assertThat(minor).isPositive();

    assertThat(browse("tour", "say(tile('Findings')); say(all('#findings li').length)"))
        .containsExactly(findings.size() + "," + minor + " minor", "" + findings.size());
  }

  @Test
  void anUnrelatedProgramIsNoStraggler() {
    List<String> groups =
        browse("unrelated", "all('tr.group td:first-child').forEach((it) => say(it.textContent))");

    assertThat(groups).filteredOn(group -> group.contains(" pid ")).hasSize(3);
    assertThat(groups).noneMatch(group -> group.contains("straggler"));
    assertThat(report("unrelated")).contains(" pid ").doesNotContain("straggler");
  }

  private static Running start(String name) throws IOException {
    return new Launch(Files.createDirectories(folder.resolve(name)), Pauses.class)
        .onStandIn("devices 2")
        .agent()
        .start();
  }

  private static void copy(String name, Path... traces) throws IOException {
    Path into = Files.createDirectory(folder.resolve(name));
    for (Path trace : traces) {
      Files.copy(trace, into.resolve(trace.getFileName()));
    }
  }

  private static String report(String traces) {
    return Command.gpuagent(folder, "report", traces, "--all").run().succeeded().out();
  }

  private static JsonObject json(String traces) {
    return JsonParser.parseString(
            Command.gpuagent(folder, "report", traces, "--format=json").run().succeeded().out())
        .getAsJsonObject();
  }

  private static List<String> browse(Object traces, String script) {
    Command.gpuagent(folder, "report", traces, "-o", "report.html").run().succeeded();
    return Browser.run(folder.resolve("report.html"), HELPERS + script).stream()
        .map(said -> said.replace("µs", "us"))
        .toList();
  }
}
