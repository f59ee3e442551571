package dev.gpuagent.reports;

import dev.gpuagent.analysis.InstanceRow;
import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.analysis.live.Snapshot.Row;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Units;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The table of {@code top}: what was done between two snapshots. */
public final class TopReport {
  private static final int ROWS = 15;
  private static final int HOLDERS = 5;
  private static final int RANGES = 8;
  private static final int FEW_RANGES = 2;

  private TopReport() {}

  /** One line's work of one name, or one range's, on all devices. */
  private static final class Line {
    final String site;
    final String name;
    long count;
    long gpuNs;
    long bytes;
    @Nullable Double joules = 0.0;

    Line(List<String> key) {
      site = key.get(0);
      name = key.get(1);
    }
  }

  public static void print(Snapshot before, Snapshot now, boolean byRange, PrintWriter out) {
    Page page = new Page(out);
    long spanNs = Math.max(1, now.timeNs() - before.timeNs());
    ToLongFunction<Loss.Kind> lost =
        kind -> now.losses().getOrDefault(kind, 0L) - before.losses().getOrDefault(kind, 0L);
    long operations = lost.applyAsLong(Loss.Kind.UNTIMED) + lost.applyAsLong(Loss.Kind.DROPPED);
    String last = "The last " + Units.time(spanNs);
    if (operations > 0 || lost.applyAsLong(Loss.Kind.FAULT) > 0) {
      String why = operations > 0 ? Caveats.notMeasured(operations) : "the agent met a fault";
      page.line(last + " are not complete: " + why);
    } else {
      page.line(last + ":");
    }
    for (Snapshot.Board board : now.boards()) {
      long earlierNs =
          before.boards().stream()
              .filter(old -> old.device().equals(board.device()))
              .mapToLong(Snapshot.Board::busyNs)
              .sum();
      page.line(describe(board, board.busyNs() - earlierNs, spanNs));
    }
    page.blank();
    List<Line> lines = lines(before, now, byRange);
    Table<Line> table = figures(spanNs);
    if (byRange) {
      table.text("range", line -> line.name.isEmpty() ? "(in no range)" : line.name);
    } else {
      UnaryOperator<String> shortName = shortNames(now);
      table.text("kernel", line -> shortName.apply(line.name));
      table.site(line -> line.site.isEmpty() ? null : line.site);
    }
    if (lines.isEmpty()) {
      page.line("No GPU work was timed.");
    } else {
      table.print(Prose.first(ROWS, lines), page);
      page.more(lines, ROWS, "rows");
    }
    instances(before, now, byRange ? RANGES : FEW_RANGES, page);
    memory(now, page);
    long others = lost.applyAsLong(Loss.Kind.UNRECORDED);
    if (others > 0) {
      page.line(others + " not measured: calls, readings or ranges. The summary says why.");
    }
  }

  /** Work counts when it is reported, so a long kernel can seem to outlast the time. */
  private static String describe(Snapshot.Board board, long busyNs, long spanNs) {
    Double watts = board.watts();
    Long allocated = board.allocatedBytes();
    Long used = board.usedBytes();
    return "GPU %d %s: busy %s%s%s%s"
        .formatted(
            board.device().id(),
            board.device().name(),
            Units.percent(Math.min(busyNs, spanNs), spanNs),
            watts == null ? "" : ", " + Units.watts(watts),
            allocated == null ? "" : ", " + Units.bytes(allocated) + " allocated",
            used == null ? "" : ", " + Units.bytes(used) + " in use");
  }

  private static List<Line> lines(Snapshot before, Snapshot now, boolean byRange) {
    Map<Snapshot.Series, Row> earlier = new HashMap<>();
    before.rows().forEach(row -> earlier.put(row.series(), row));
    Map<List<String>, Line> lines = new LinkedHashMap<>();
    for (Row row : now.rows()) {
      Snapshot.Series series = row.series();
      Row old = earlier.getOrDefault(series, new Row(series, 0, 0, 0, null, null));
      if (row.count() > old.count()) {
        Line line =
            lines.computeIfAbsent(
                byRange ? List.of("", series.range()) : List.of(series.site(), series.name()),
                Line::new);
        long gpuNs = row.gpuNs() - old.gpuNs();
        Double watts = row.watts();
        line.count += row.count() - old.count();
        line.gpuNs += gpuNs;
        line.bytes += row.bytes() - old.bytes();
        line.joules =
            line.joules == null || watts == null
                ? null
                : line.joules + watts * (double) gpuNs / 1e9;
      }
    }
    return lines.values().stream().sorted(Comparator.comparingLong(line -> -line.gpuNs)).toList();
  }

  /** Among all kernels so far, so that a name does not change with what ran lately. */
  private static UnaryOperator<String> shortNames(Snapshot now) {
    UnaryOperator<String> whole = name -> now.wholeNames().getOrDefault(name, name);
    ShortNames names =
        new ShortNames(now.rows().stream().map(row -> whole.apply(row.series().name())));
    return name -> names.of(whole.apply(name));
  }

  private static Table<Line> figures(long spanNs) {
    return new Table<Line>()
        .time("GPU time", line -> line.gpuNs)
        .number("busy", line -> Units.percent(line.gpuNs, spanNs))
        .number("count", line -> Long.toString(line.count))
        .number("bytes", line -> Prose.bytes(line.bytes))
        .number("energy", line -> guess(line, Units::joules))
        .number("power", line -> guess(line, joules -> Units.watts(joules * 1e9 / line.gpuNs)));
  }

  private static void instances(Snapshot before, Snapshot now, int limit, Page page) {
    List<InstanceRow> rows = new ArrayList<>();
    for (Snapshot.Instances range : now.instances()) {
      InstanceRow row = new InstanceRow(range.range(), range.watts());
      range.latest().stream()
          .filter(lot -> lot.timeNs() > before.timeNs())
          .forEach(lot -> row.add(lot.instances()));
      if (row.count() > 0) {
        rows.add(row);
      }
    }
    if (!rows.isEmpty()) {
      rows.sort(Comparator.comparingLong(row -> -row.gpuNs()));
      InstanceReport.table(Prose.first(limit, rows), page);
      page.more(rows, limit, limit < RANGES ? "with --by range" : "ranges");
    }
  }

  private static void memory(Snapshot now, Page page) {
    List<Snapshot.Held> lines =
        now.memory().stream()
            .sorted(
                Comparator.<Snapshot.Held>comparingLong(line -> -line.live().bytes())
                    .thenComparingLong(line -> -line.peakBytes()))
            .limit(HOLDERS)
            .toList();
    if (!lines.isEmpty()) {
      page.blank();
      new Table<Snapshot.Held>()
          .number("memory", line -> Prose.bytes(line.live().bytes()))
          .number("buffers", line -> Long.toString(line.live().count()))
          .number("peak", line -> Units.bytes(line.peakBytes()))
          .text("kind", line -> line.kind().label())
          .number("GPU", line -> Integer.toString(line.device().id()))
          .site(line -> line.site().isEmpty() ? null : line.site())
          .print(lines, page);
    }
  }

  private static String guess(Line line, DoubleFunction<String> ofJoules) {
    return line.joules == null || line.gpuNs == 0 ? "-" : "~" + ofJoules.apply(line.joules);
  }
}
