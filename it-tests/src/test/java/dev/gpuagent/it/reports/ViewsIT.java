package dev.gpuagent.it.reports;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Marks;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways to cut one run, with a timeline and from totals alone. */
class ViewsIT {
  private static final String SHOP = Shop.class.getName();
  private static final String TOTALS = "totals.pftrace";

  @TempDir static Path folder;
  private static String summary;
  private static String summaryOfTotals;

  @BeforeAll
  static void record() {
    summary = new Launch(folder, Shop.class).onStandIn().agent().run().succeeded().err();
    summaryOfTotals =
        new Launch(folder, Shop.class)
            .onStandIn()
            .agent("file=" + TOTALS, "timeline=off")
            .run()
            .succeeded()
            .err();
  }

  @ParameterizedTest
  @ValueSource(strings = {Launch.TRACE, TOTALS})
  void workIsSplitByThreadKernelCallerAndRange(String trace) {
    Map<String, List<Report.Group>> groups = Report.in(folder, trace).exact().groups();

    assertThat(counts(groups.get("thread"))).isEqualTo(Map.of("main", 33L, "clerk", 10L));
    assertThat(counts(groups.get("kernel"))).isEqualTo(Map.of("spin", 43L));
    assertThat(counts(groups.get("caller")))
        .isEqualTo(
            Map.of(
                SHOP + ".submit",
                43L,
                SHOP + ".main",
                33L,
                SHOP + ".order",
                30L,
                SHOP + ".refund",
                10L,
                SHOP + ".warmUp",
                3L));
    assertThat(counts(groups.get("range"))).isEqualTo(Map.of("GET /orders", 30L));
    assertThat(report(trace, "--by", "Caller")).containsPattern("30.0 ms .*Shop.order\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {Launch.TRACE, TOTALS})
  void callsAndPeakMemoryAreCounted(String trace) {
    JsonObject json = json(trace);

    assertThat(rows(json, "calls", "site", "call", "count", "failed"))
        .contains(
            site("submit", "launch") + " cuLaunchKernel 43 0",
            site("main", "failing") + " cuMemAlloc 1 1");
    assertThat(rows(json, "devices", "peak_bytes")).containsExactly("4194304");
    assertThat(report(trace, "--by", "call", "--format", "csv"))
        .startsWith("site,call,count,host_ns,failed")
        .contains(",cuLaunchKernel,43,");
  }

  @Test
  void hostTimeIsThatOfPerfettosSlicesAndThePeakHasItsLines() {
    JsonObject json = json(Launch.TRACE);
    String waitedNs =
        Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select sum(dur) from slice where name = 'cuCtxSynchronize'")
            .get(0);

    assertThat(rows(json, "calls", "call", "host_ns")).contains("cuCtxSynchronize " + waitedNs);
    assertThat(rows(json, "peak_memory", "site", "bytes"))
        .containsExactly(site("main", "large") + " 3145728", site("warmUp", "small") + " 1048576");
  }

  @Test
  void theSummaryShowsAHelpersCallersAndTheSkipThatSeesPastIt() {
    assertThat(summary.replaceAll("\\s+", " "))
        .containsSubsequence(
            "--skip \"" + SHOP + ".submit\"",
            "30.0 ms " + SHOP + ".order(",
            "10.0 ms " + SHOP + ".refund(");
    assertThat(Report.in(folder, Launch.TRACE, "--skip", SHOP + ".submit").sites())
        .extracting(Report.Site::count)
        .containsExactly(30L, 10L, 3L);
  }

  @Test
  void theLackOfFindingsIsExplained() {
    assertThat(summaryOfTotals).contains("No findings on time were drawn here");
    assertThat(report(TOTALS))
        .contains("no findings on time or causes of idle time without the timeline");
  }

  @Test
  void fromAndToCutTheRunInThePause() {
    String pause =
        Perfetto.rows(
                    folder.resolve(Launch.TRACE),
                    "select (select ts from gpu_slice order by ts limit 1 offset 2) / 1000000 + 500 - ts / 1000000 from slice where category = 'recording'")
                .get(0)
            + "ms";

    assertThat(Report.in(folder, Launch.TRACE, "--from", pause).count("spin"))
        .isEqualTo(Shop.ORDERS + Shop.REFUNDS);
    assertThat(rows(json(Launch.TRACE, "--to", pause), "sites", "count", "gpu_ns"))
        .containsExactly("3 3000000");
    assertThat(rows(json(Launch.TRACE, "--to", pause), "devices", "peak_bytes"))
        .containsExactly("1048576");
    assertThat(report(Launch.TRACE, "--from=" + pause))
        .contains("These figures cover the run from")
        .doesNotContain("start-up");
  }

  @ParameterizedTest
  @CsvSource({
    "--from soon, 2, 'soon' is not a duration",
    "--from=-1s, 2, is not a duration",
    "--from 2s --to 1.5, 2, --to must be later than --from",
    "--from 1h, 0, no GPU work started from 3600 s to its end",
    "--by method, 2, thread",
    "--weight idle --format collapsed, 1, as it has no timeline"
  })
  void whatCannotBeAnsweredIsSaid(String options, int status, String message) {
    Result result =
        Command.gpuagent(folder, (Object[]) ("report " + TOTALS + " " + options).split(" ")).run();

    assertThat(result.status()).isEqualTo(status);
    assertThat(result.err()).contains(message);
  }

  @Test
  void thePageOpensGroupsAndCountsOnlyTheCallerThatIsSought() {
    assertThat(
            browse(
                1280,
                """
                say(document.title);
                say(all("tr.group").filter((row) => row.textContent.includes("GET")).length);
                for (const name of ["clerk", "GET /orders", "pid"]) {
                  one("tr.group", name).click();
                  say(texts("#groups .details td:nth-child(3)"));
                  press(one("tr.group", name), "Enter");
                }
                say(one("tr.group", "pid").firstChild.textContent.split(" ").at(-1));
                seek(one("#frames button", "refund").textContent);
                say(texts("tr.site td:nth-child(3), tr.site td:nth-child(5)"));
                say(all("#frames .match").length);
                """))
        .containsExactly(
            SHOP + ": GPU time by Java line",
            "1",
            "10.0 ms",
            "30.0 ms",
            "43.0 ms",
            SHOP,
            "10.0 ms|10",
            "1");
  }

  @Test
  void aGapLeadsToItsCauseAndBack() {
    List<String> said =
        browse(
            1280,
            """
            const cause = one("tr.cause", "waiting for work");
            say(cause.querySelector(".meaning").textContent);
            press(cause, " ");
            const marks = all("#devices .cause rect");
            const box = marks[marks.length >> 1].getBoundingClientRect();
            one("tr.cause", "delay after").click();
            say(cause.getAttribute("aria-selected"));
            one("#devices svg").dispatchEvent(new MouseEvent("click", { clientX: Math.round(box.x + box.width / 2), clientY: box.y }));
            say(cause.getAttribute("aria-selected") + " " + (document.activeElement === cause));
            one("#idle-flame").click();
            say(one("#frames .waiting", "work").textContent + " " + !!one("#frames button", "Thread.sleep"));
            """);

    assertThat(said.get(0)).contains("That is no fault");
    assertThat(said.subList(1, 3)).containsExactly("false", "true true");
    assertThat(said.get(3)).startsWith("waiting for work").endsWith("true");
  }

  @Test
  void itFitsAPhoneAndObeysTheKeyboard() {
    assertThat(
            browse(
                420,
                """
                press(one("tr.site"), "Enter");
                press(one("tr.group"), "Enter");
                say(innerWidth + " " + all(".details").length);
                say(all("body, .scroll").filter((it) => it.scrollWidth > it.clientWidth).length);
                one("#frames button[tabindex='0']").focus();
                press(document.activeElement, "ArrowDown");
                say(document.activeElement.textContent.split(":")[0]);
                document.activeElement.click();
                say(one("#zoom").hidden + " " + texts("#zoom code").split(":")[0]);
                press(document.activeElement, "Escape");
                say(one("#zoom").hidden);
                const chart = one("#devices svg");
                const causes = new Set();
                for (let i = 0; i < 50; i++) {
                  press(chart, "ArrowRight");
                  press(chart, "Enter");
                  causes.add(texts("#chosen"));
                }
                say([...causes].some((text) => text.includes("waiting for work")));
                """))
        .containsExactly("420 2", "0", "Shop.main", "false all > Shop.main", "true", "true");
  }

  private static List<String> browse(int width, String script) {
    report(Launch.TRACE, "-o", "report.html");
    return Browser.run(folder.resolve("report.html"), width, script);
  }

  private static String report(Object... arguments) {
    return Command.gpuagent(
            folder, Stream.concat(Stream.of("report"), Arrays.stream(arguments)).toArray())
        .run()
        .succeeded()
        .out();
  }

  private static JsonObject json(Object... arguments) {
    return JsonParser.parseString(
            report(Stream.concat(Stream.of("--format=json"), Arrays.stream(arguments)).toArray()))
        .getAsJsonObject();
  }

  private static List<String> rows(JsonObject json, String list, String... keys) {
    return json.getAsJsonArray(list).asList().stream()
        .map(
            row ->
                Arrays.stream(keys)
                    .map(key -> row.getAsJsonObject().get(key).getAsString())
                    .collect(joining(" ")))
        .toList();
  }

  private static Map<String, Long> counts(List<Report.Group> groups) {
    return groups.stream().collect(toMap(Report.Group::name, Report.Group::count));
  }

  private static String site(String method, String mark) {
    return SHOP + "." + method + Marks.line(Shop.class, mark);
  }
}
