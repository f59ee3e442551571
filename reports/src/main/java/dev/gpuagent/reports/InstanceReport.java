package dev.gpuagent.reports;

import dev.gpuagent.analysis.InstanceRow;
import dev.gpuagent.analysis.InstanceRow.Figures;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Units;
import dev.gpuagent.model.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/** What each request or other instance of a range has used, in all formats. */
final class InstanceReport {
  private static final double NOTABLE = 0.1;

  private InstanceReport() {}

  /** One measure of one range. Only its first has the count and the name. */
  private record Line(
      @Nullable InstanceRow first, String measure, Figures figures, DoubleFunction<String> unit) {
    String show(Number amount) {
      return unit.apply(amount.doubleValue());
    }
  }

  static void table(List<InstanceRow> rows, Page page) {
    page.heading("Per request or other instance:");
    new Table<Line>()
        .number("count", line -> line.first == null ? "" : Long.toString(line.first.count()))
        .text("", Line::measure)
        .number("median", line -> line.show(line.figures.median()))
        .number("p99", line -> line.show(line.figures.p99()))
        .number("max", line -> line.show(line.figures.max()))
        .text("range", line -> line.first == null ? "" : line.first.range())
        .print(rows.stream().flatMap(row -> linesOf(row).stream()).toList(), page);
  }

  /** So that the figures of each are not taken for the whole cost. */
  static List<String> notes(List<InstanceRow> rows) {
    return rows.stream()
        .filter(row -> row.shareOutside() >= NOTABLE && !row.isBenchmark())
        .map(
            row ->
                "%s of the GPU time of %s is in no instance, as with late tasks, or instances that are not here whole."
                    .formatted(Units.percent(row.shareOutside(), 1), row.range()))
        .toList();
  }

  static void slowest(List<InstanceRow> rows, int each, Page page) {
    if (!rows.stream().allMatch(InstanceRow::isBenchmark)) {
      page.heading("The slowest instances, for report --id:");
      new Table<RangeInstance>()
          .time("GPU time", RangeInstance::gpuNs)
          .text("when", InstanceReport::when)
          .text("range and id", one -> RangePaths.shown(one.range()) + " " + one.id())
          .print(rows.stream().flatMap(row -> row.slowest().stream().limit(each)).toList(), page);
    }
  }

  static String when(RangeInstance one) {
    return "--from " + Prose.from(one) + " --to " + Prose.to(one);
  }

  /** Without the slowest. */
  static Json figures(InstanceRow row) {
    Json json = Json.of("range", row.range()).with("count", row.count());
    json.and(figures("gpu_ns", "%s_ns", row.figures(Usage.GPU)));
    json.and(figures("wait_ns", "wait_%s_ns", row.figures(Usage.WAIT)));
    json.and(figures("queued_ns", "queued_%s_ns", row.figures(Usage.QUEUED)));
    json.and(figures("bytes", "%s_bytes", row.figures(Usage.BYTES)));
    return json.and(figures("energy_j", "energy_%s_j", row.joules()));
  }

  static Json json(InstanceRow row) {
    return figures(row).with("slowest", row.slowest(), InstanceReport::json);
  }

  static Json json(RangeInstance one) {
    Json json = Json.of("id", one.id());
    for (Usage usage : Usage.values()) {
      json.with(usage.key(), one.usage().get(usage));
    }
    return json.with("from", Prose.from(one)).with("to", Prose.to(one));
  }

  private static Json figures(String sum, String others, @Nullable Figures figures) {
    return Json.of(sum, figures == null ? null : figures.sum())
        .with(others.formatted("median"), figures == null ? null : figures.median())
        .with(others.formatted("p99"), figures == null ? null : figures.p99())
        .with(others.formatted("max"), figures == null ? null : figures.max());
  }

  private static List<Line> linesOf(InstanceRow row) {
    List<Line> lines = new ArrayList<>();
    for (Usage usage : Usage.values()) {
      Figures figures = row.figures(usage);
      if (figures != null && (usage == Usage.GPU || figures.max().longValue() > 0)) {
        lines.add(
            new Line(
                usage == Usage.GPU ? row : null,
                usage == Usage.GPU ? "GPU time" : usage.label(),
                figures,
                usage == Usage.BYTES ? bytes -> Units.bytes((long) bytes) : Units::time));
      }
    }
    Figures energy = row.joules();
    if (energy != null) {
      lines.add(new Line(null, "energy", energy, joules -> "~" + Units.joules(joules)));
    }
    return lines;
  }
}
