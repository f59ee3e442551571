package dev.gpuagent.reports;

import static dev.gpuagent.analysis.Script.MS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.Gate;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.Code;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerdictTest {
  @Test
  void theFirstLineSaysWhatRegressedWhereAndByWhichMeasure() throws IOException {
    Diff diff =
        gated(
            suite("T", 0, 3, 1),
            suite("T", 1, 4, 1).inRange("T1").copy(8, 1 << 20, 1, "pinned", true));
    Diff slower = gated(suite("T", 0, 1, 1), suite("T", 0, 1, 3));

    assertThat(Printed.by(out -> DiffText.write(slower, out)).lines().findFirst())
        .contains(
            "Regression: time per operation +200.0% (1.00 ms -> 3.00 ms) in T0, by T at T(App.java:7). The limit is 10%.");
    assertThat(Printed.by(out -> DiffText.write(diff, out)))
        .startsWith(
            "Regression: bytes copied grew (0 B -> 1.00 MiB) in T1, most of it by host to device at")
        .containsPattern("Missing from the later run:\\s+T0\\s+Only in the later run:\\s+T3\\s");
  }

  @Test
  void aPassCountsTheRangesAndThenNamesARunThatIsNotComplete() throws IOException {
    Script lacking = suite("T", 1, 42, 1).add(new Loss(0, Loss.Kind.UNTIMED, "why", 1));
    Diff diff = gated(suite("T", 0, 40, 1), lacking);

    assertThat(Printed.by(out -> DiffText.write(diff, out)).lines().limit(2))
        .containsExactly(
            "Passed: no clear growth over 10% in GPU time or bytes copied (39 ranges compared, 2 added, 1 missing).",
            "The later run's figures are not complete: 1 operation was not measured (why)");
    assertThat(Printed.by(out -> DiffMarkdown.write(diff, out)))
        .containsPattern(
            "^\\*\\*Passed:\\*\\* no clear growth .*\\s+`The later run's figures are not");
  }

  @Test
  void jsonHasEachRangeAndTheReason() throws IOException {
    Diff diff = gated(suite("T", 0, 2, 1), suite("T", 1, 3, 3));
    JsonObject json =
        JsonParser.parseString(Printed.by(out -> DiffData.json(diff, out))).getAsJsonObject();

    assertThat(json.get("regressions"))
        .isEqualTo(
            JsonParser.parseString(
                """
                [{"measure": "gpu", "reason": "slower", "range": "T1", "site": "T(App.java:7)",
                  "kind": "kernel", "name": "T", "before": 1000000, "after": 3000000,
                  "change_percent": 200.0}]"""));
    assertThat(json.get("added")).hasToString("[\"T2\"]");
    assertThat(json.get("missing")).hasToString("[\"T0\"]");
    assertThat(json.get("verdict").getAsString()).startsWith("Regression: time per operation");
    assertThat(json.getAsJsonArray("ranges"))
        .extracting(each -> each.getAsJsonObject())
        .extracting(each -> each.get("status").getAsString() + " " + each.get("regressed"))
        .containsExactly("added false", "compared true", "missing false");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "@octocat #12 :smile: www.example.com",
        "a|b \\| c \\\\|",
        "`a`` b",
        " ``` ",
        "</details><img src=x onerror=alert(1)>",
        "two\n\n# lines\r",
        "[x](y) *z* &amp; $a$"
      })
  void markdownHasTheUsersTextOnlyAsCode(String start) throws IOException {
    String name = start + "Qq";
    Script before = suite(name, 0, 40, 1).add(new Loss(0, Loss.Kind.UNTIMED, name, 1));
    Diff diff = gated(before, suite(name, 1, 41, 3));
    Node page = parse(Printed.by(out -> DiffMarkdown.write(diff, out)));

    String shown = Text.printable(name);
    assertThat(all(page, Code.class, Code::getLiteral))
        .contains(shown, shown + "0", shown + "40", shown + "(App.java:7)");
    assertThat(all(page, TableCell.class, cell -> all(cell, Code.class, Code::getLiteral)))
        .hasSize(6 * (1 + Verdict.MOST_REGRESSIONS))
        .endsWith(List.of(shown, shown + "(App.java:7)"));
    assertThat(all(page, org.commonmark.node.Text.class, text -> text.getLiteral()))
        .noneMatch(text -> text.contains("Qq"));
    assertThat(all(page, HtmlInline.class, HtmlInline::getLiteral)).isEmpty();
    assertThat(all(page, HtmlBlock.class, HtmlBlock::getLiteral))
        .containsExactly("<details><summary>Figures</summary>", "</details>");
    assertThat(all(page, IndentedCodeBlock.class, IndentedCodeBlock::getLiteral))
        .singleElement()
        .asString()
        .contains("the whole run", "Qq(App.java:7)");
  }

  @Test
  void hundredsOfTestsStayReadable() throws IOException {
    Diff diff = gated(suite("T", 0, 500, 1), suite("T", 100, 600, 3));

    assertThat(Printed.by(out -> DiffText.write(diff, out)).lines())
        .hasSizeLessThan(100)
        .contains("... and 390 more in the JSON.", "... and 80 more in the JSON.");
  }

  @Test
  void markdownStaysUnderGitHubsLimit() throws IOException {
    String name = "\u6838|".repeat(300);
    Diff diff =
        Diff.of(
            suite(name, 0, 300, 1).profile(),
            suite(name, 100, 400, 3).profile(),
            Grouping.RANGE,
            new Gate(10));
    String markdown = Printed.by(out -> DiffMarkdown.write(diff, out));

    assertThat(markdown.getBytes(UTF_8).length).isBetween(50_000, 60_000);
    assertThat(markdown).contains("... and more in the text");
    assertThat(all(parse(markdown), HtmlBlock.class, HtmlBlock::getLiteral)).endsWith("</details>");
  }

  /** Ranges, their kernel and its method all have the name. */
  private static Script suite(String name, int from, int to, int milliseconds) {
    return new Script()
        .inMethod(name)
        .repeat(
            to - from,
            (script, i) ->
                script
                    .inRange(RangePaths.of(null, name + (from + i)))
                    .repeat(3, (same, j) -> same.launch(7, name, milliseconds * MS)));
  }

  private static Diff gated(Script before, Script after) {
    return Diff.of(before.profile(), after.profile(), null, new Gate(10));
  }

  private static Node parse(String markdown) {
    return Parser.builder().extensions(List.of(TablesExtension.create())).build().parse(markdown);
  }

  private static <N, T> List<T> all(Node node, Class<N> type, Function<N, T> value) {
    List<T> found = new ArrayList<>();
    if (type.isInstance(node)) {
      found.add(value.apply(type.cast(node)));
    }
    for (Node child = node.getFirstChild(); child != null; child = child.getNext()) {
      found.addAll(all(child, type, value));
    }
    return found;
  }
}
