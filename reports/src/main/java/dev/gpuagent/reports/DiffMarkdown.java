package dev.gpuagent.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.RangeChange.Status;
import dev.gpuagent.analysis.diff.Regression;
import dev.gpuagent.model.Text;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The comparison of two runs as a pull request's comment. The user's text stands only in code,
 * where GitHub also makes no mentions, references or links of it.
 */
public final class DiffMarkdown {
  /** GitHub takes 65,536 characters. The rest is room for what a workflow adds. */
  static final int MOST_BYTES = 60_000;

  private static final int NAME_LENGTH = 160;
  private static final int SENTENCE_LENGTH = 1000;
  private static final int FRAME_BYTES = 200;
  private static final Pattern BACKTICKS = Pattern.compile("`+");

  private final Diff diff;
  private final Verdict verdict;
  private final List<String> lines = new ArrayList<>();

  private DiffMarkdown(Diff diff) {
    this.diff = diff;
    verdict = new Verdict(diff, name -> code(name, NAME_LENGTH));
  }

  public static void write(Diff diff, PrintWriter out) {
    DiffMarkdown markdown = new DiffMarkdown(diff);
    markdown.verdict();
    markdown.ranges(Status.MISSING);
    markdown.ranges(Status.ADDED);
    markdown.figures();
    markdown.lines.forEach(out::println);
  }

  private void verdict() {
    verdict.headline().ifPresent(line -> paragraph(line.replaceFirst("^\\w+:", "**$0**")));
    verdict.incomplete().forEach(sentence -> paragraph(code(sentence, SENTENCE_LENGTH)));
    if (verdict.listsRegressions()) {
      lines.add("| What grew | Change | Before | After | Range | Line |");
      lines.add("|---|--:|--:|--:|---|---|");
      Prose.first(Verdict.MOST_REGRESSIONS, diff.regressions()).forEach(this::row);
      lines.add("");
      Verdict.more(diff.regressions(), Verdict.MOST_REGRESSIONS).ifPresent(this::paragraph);
    }
    verdict.remarks().forEach(this::paragraph);
  }

  /** A table is split into cells before its code is read. */
  private void row(Regression regression) {
    String range = regression.range();
    List<String> cells =
        Stream.of(
                Verdict.what(regression),
                Verdict.growth(regression),
                Verdict.value(regression, regression.before()),
                Verdict.value(regression, regression.after()),
                range == null ? "" : code(range, NAME_LENGTH),
                verdict.line(regression))
            .map(cell -> cell.replace("|", "\\|"))
            .toList();
    lines.add("| " + String.join(" | ", cells) + " |");
  }

  private void ranges(Status status) {
    List<String> names = verdict.names(status);
    if (!names.isEmpty()) {
      paragraph(Verdict.heading(status) + ":");
      Prose.first(Verdict.MOST_RANGES, names).forEach(name -> lines.add("- " + name));
      lines.add("");
      Verdict.more(names, Verdict.MOST_RANGES).ifPresent(this::paragraph);
    }
  }

  /** The text's tables, as far as they fit. Indented code has no end that a name could imitate. */
  private void figures() {
    StringWriter text = new StringWriter();
    DiffText.figures(diff, new PrintWriter(text));
    paragraph("<details" + (diff.gate() == null ? " open" : "") + "><summary>Figures</summary>");
    int room = MOST_BYTES - FRAME_BYTES - lines.stream().mapToInt(DiffMarkdown::bytes).sum();
    for (String line : text.toString().lines().map(each -> "    " + each).toList()) {
      room -= bytes(line);
      if (room < 0) {
        lines.add("    ... and more in the text and the JSON.");
        break;
      }
      lines.add(line.stripTrailing());
    }
    lines.addAll(List.of("", "</details>"));
  }

  private void paragraph(String text) {
    lines.addAll(List.of(text, ""));
  }

  private static int bytes(String line) {
    return (line + System.lineSeparator()).getBytes(UTF_8).length;
  }

  /**
   * Parsers give up on long runs of backticks, so it takes the shortest that is not in the text.
   */
  private static String code(String raw, int length) {
    String text = Text.cut(Text.printable(raw), length);
    List<String> inside = BACKTICKS.matcher(text).results().map(run -> run.group()).toList();
    String ticks = "`";
    while (inside.contains(ticks)) {
      ticks += "`";
    }
    // A parser takes one space off each end, if both have one.
    String space = inside.isEmpty() && !text.isEmpty() && !text.startsWith(" ") ? "" : " ";
    return ticks + space + text + space + ticks;
  }
}
