package dev.gpuagent.reports;

import dev.gpuagent.analysis.Launch;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Occupancy;
import dev.gpuagent.model.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The part of the text report that says how kernels were launched, and how fast copies ran. */
record LaunchText(Profile profile, Page page) {
  private record Row(SiteRow site, Launch launch) {
    Geometry geometry() {
      return launch.geometry();
    }
  }

  void kernels() {
    List<Row> rows = new ArrayList<>();
    for (SiteRow site : profile.sites()) {
      Launch launch = site.launch();
      if (launch != null) {
        rows.add(new Row(site, launch));
      }
    }
    if (rows.isEmpty()) {
      return;
    }
    page.heading("The launch that took most of each kernel's time:");
    Table<Row> table =
        new Table<Row>()
            .number("grid", row -> Prose.size(row.geometry().grid()))
            .number(
                "group",
                row ->
                    row.geometry().grid() != null && row.geometry().block() == null
                        ? "auto"
                        : Prose.size(row.geometry().block()))
            .number("share", row -> Math.round(100 * row.launch.share()) + "%");
    DoubleFunction<String> whole = value -> Long.toString((long) value);
    DoubleFunction<String> bytes = value -> Units.bytes((long) value);
    column(table, rows, "registers", row -> row.geometry().number(Geometry.REGISTERS), whole);
    column(table, rows, "shared", row -> row.geometry().sharedBytes(), bytes);
    column(table, rows, "local", row -> row.geometry().number(Geometry.LOCAL), bytes);
    column(table, rows, "max group", row -> row.geometry().number(Geometry.MAX_GROUP), whole);
    column(table, rows, "multiple", row -> row.geometry().number(Geometry.GROUP_MULTIPLE), whole);
    column(table, rows, "waves", row -> row.launch.waves(), LaunchText::waves);
    if (rows.stream().anyMatch(row -> row.launch.occupancy() != null)) {
      table.text("occupancy", row -> occupancy(row.launch.occupancy()));
    }
    table
        .text("kernel", row -> profile.shortNames().of(row.site.label().name()))
        .site(row -> row.site.label().site())
        .print(rows, page);
  }

  void copies() {
    List<SiteRow> rows =
        profile.sites().stream().filter(row -> row.bytesPerSecond() != null).toList();
    if (!rows.isEmpty()) {
      page.heading("The rate of copies and fills:");
      new Table<SiteRow>()
          .number("rate", row -> Prose.optional(row.bytesPerSecond(), Units::rate))
          .number(
              "mean size",
              row -> Units.bytes(row.totals().bytes() / Math.max(1, row.totals().count())))
          .text("operation", row -> profile.shortNames().of(row.label().name()))
          .site(row -> row.label().site())
          .print(rows, page);
    }
  }

  /** One that no row has a value for is left out. */
  private static void column(
      Table<Row> table,
      List<Row> rows,
      String heading,
      Function<Row, @Nullable Number> value,
      DoubleFunction<String> unit) {
    if (rows.stream().anyMatch(row -> value.apply(row) != null)) {
      table.number(heading, row -> Prose.optional(value.apply(row), unit));
    }
  }

  private static String waves(double waves) {
    return waves < 0.005
        ? "<0.01"
        : String.format(Locale.ROOT, waves < 100 ? "%.2f" : "%.0f", waves);
  }

  private static String occupancy(@Nullable Occupancy occupancy) {
    if (occupancy == null) {
      return "-";
    }
    Occupancy.Limiter limiter = occupancy.limiter();
    return Math.round(100 * occupancy.share())
        + "%"
        + (limiter == null ? "" : " by " + limiter.label());
  }
}
