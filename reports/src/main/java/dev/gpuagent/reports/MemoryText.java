package dev.gpuagent.reports;

import static dev.gpuagent.reports.Prose.first;

import dev.gpuagent.analysis.Memory;
import dev.gpuagent.analysis.MemoryRow;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.Shortage;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Units;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Who holds the memory, for a terminal. */
public final class MemoryText {
  private static final int ROWS = 100;

  private MemoryText() {}

  /** What the agent says at the moment of the failure. */
  public static void failure(OutOfMemory failure, SiteRules rules, PrintWriter out) {
    Page page = new Page(out);
    Finding finding = Shortage.of(failure, rules);
    page.line("gpuagent: out of memory at " + Prose.site(finding.site()));
    page.hang("  ", finding.evidence());
    finding.lines().stream()
        .skip(1)
        .forEach(line -> page.hang("    ", line.frame() + " " + line.note()));
    page.hang("  ", "Fix: " + finding.advice());
  }

  /** Prints nothing if no allocation was seen. */
  static void print(Memory memory, Page page) {
    table("Memory by the line that allocated it:", "call site", memory.lines(), page);
    notes(memory).forEach(page::line);
    table("Memory by the range that it was allocated in:", "range", memory.ranges(), page);
  }

  /** What the marks in the rows mean. */
  static List<String> notes(Memory memory) {
    Stream<String> pools =
        memory.lines().stream()
            .map(MemoryRow::pool)
            .filter(Objects::nonNull)
            .distinct()
            .map(
                pool ->
                    "[pool]: the line made the pool of %s grow. That keeps what is released in it, so the real use may be less."
                        .formatted(pool));
    Stream<String> pooled =
        memory.lines().stream()
            .filter(row -> row.label().kind() == MemoryKind.POOLED)
            .limit(1)
            .map(
                row -> "pooled: buffers that lie in a pool, whose memory the other rows have too.");
    return Stream.concat(pools, pooled).toList();
  }

  static String kindOf(MemoryRow row) {
    return row.label().kind().label() + (row.pool() == null ? "" : " [pool]");
  }

  private static void table(String heading, String name, List<MemoryRow> rows, Page page) {
    if (rows.isEmpty()) {
      return;
    }
    page.heading(heading);
    Table<MemoryRow> table =
        new Table<MemoryRow>()
            .number("peak", row -> (row.isLowerBound() ? ">= " : "") + Units.bytes(row.peakBytes()))
            .number("live", row -> Prose.bytes(row.live().bytes()))
            .number("buffers", row -> Long.toString(row.live().count()))
            .text("kind", MemoryText::kindOf);
    if (rows.stream().map(row -> row.label().device()).distinct().count() > 1) {
      table.text("device", row -> Objects.toString(row.label().device(), "-"));
    }
    table.text(name, row -> Prose.site(row.label().name())).print(first(ROWS, rows), page);
    page.more(rows, ROWS, "in the JSON report");
  }
}
