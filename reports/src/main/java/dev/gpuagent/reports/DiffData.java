package dev.gpuagent.reports;

import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.Change;
import dev.gpuagent.analysis.diff.Cost;
import dev.gpuagent.analysis.diff.Diff;
import dev.gpuagent.analysis.diff.Gate;
import dev.gpuagent.analysis.diff.Measure;
import dev.gpuagent.analysis.diff.MeasureChange;
import dev.gpuagent.analysis.diff.RangeChange;
import dev.gpuagent.analysis.diff.RangeChange.Status;
import dev.gpuagent.analysis.diff.Regression;
import dev.gpuagent.model.Loss;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The comparison of two runs for programs and spreadsheets. */
public final class DiffData {
  private static final String COLUMNS =
      "site,kind,name,site_before,count_before,count_after,gpu_ns_before,gpu_ns_after,"
          + "energy_j_before,energy_j_after,change_percent,regressed,energy_error_j_before,energy_error_j_after";

  private DiffData() {}

  public static void json(Diff diff, PrintWriter out) {
    Gate gate = diff.gate();
    ShortNames kernels = shortNames(diff);
    Verdict verdict = new Verdict(diff, name -> name);
    Json.of("schema", 1)
        .with("complete", diff.before().complete() && diff.after().complete())
        .with("faults", Stream.of(diff.before(), diff.after()).flatMap(DiffData::faults).toList())
        .with("fail_over", gate == null ? null : gate.percent())
        .with("failed", diff.failed())
        .with("verdict", verdict.headline().orElse(null))
        .with("regressions", diff.regressions(), DiffData::regression)
        .with("total", change(diff.total()).with("regressed", diff.totalRegressed()))
        .with("measures", diff.measures(), DiffData::measure)
        .with("findings", diff.findings(), DiffData::finding)
        .with(
            "sites",
            diff.sites(),
            row -> site(row).with("short_name", kernels.of(row.label().name())))
        .with("ranges", diff.ranges(), DiffData::range)
        .with("added", verdict.names(Status.ADDED))
        .with("missing", verdict.names(Status.MISSING))
        .with("groups", diff.groups(), DiffData::group)
        .print(out);
  }

  public static void csv(Diff diff, PrintWriter out) throws IOException {
    CsvReport.print(COLUMNS, diff.sites().stream().map(DiffData::site), out);
  }

  /** Among the kernels of both runs. */
  static ShortNames shortNames(Diff diff) {
    return new ShortNames(
        Stream.of(diff.before(), diff.after())
            .flatMap(run -> run.sites().stream())
            .map(row -> row.label().name()));
  }

  private static Stream<String> faults(Profile run) {
    return run.missing().stream()
        .filter(missing -> missing.kind() != Loss.Kind.UNRECORDED)
        .map(Profile.Missing::reason);
  }

  private static Json measure(MeasureChange change) {
    return Json.of("name", change.measure().label())
        .with("before", exact(change.measure(), change.before()))
        .with("after", exact(change.measure(), change.after()))
        .with("error_before", change.errorBefore())
        .with("error_after", change.errorAfter())
        .with("change_percent", change.growthPercent())
        .with("gated", change.gated())
        .with("regressed", change.regressed());
  }

  /** Nanoseconds and bytes are whole numbers. */
  private static @Nullable Number exact(Measure measure, @Nullable Double value) {
    if (value == null || measure == Measure.ENERGY) {
      return value;
    }
    return Math.round(value);
  }

  private static Json regression(Regression regression) {
    SiteRow.Label line = regression.line();
    return Json.of("measure", regression.measure().label())
        .with("reason", regression.reason().label())
        .with("range", regression.range())
        .with("site", line == null ? null : line.site())
        .with("kind", line == null ? null : line.kind().label())
        .with("name", line == null ? null : line.name())
        .with("before", exact(regression.measure(), regression.before()))
        .with("after", exact(regression.measure(), regression.after()))
        .with("change_percent", regression.growthPercent());
  }

  private static Json range(RangeChange range) {
    return Json.of("name", range.name())
        .with("status", range.status().label())
        .and(change(range.change()))
        .with("fixed_length", range.fixedLength())
        .with("regressed", range.regressed())
        .with("doubtful", range.doubtful());
  }

  private static Json finding(Diff.FindingChange row) {
    return Json.of("change", row.came() ? "came" : "went").and(JsonReport.finding(row.finding()));
  }

  private static Json site(Diff.SiteChange row) {
    return JsonReport.label(row.label())
        .with("site_before", row.siteBefore())
        .and(change(row.change()))
        .with("regressed", row.regressed());
  }

  private static Json group(Diff.GroupChange row) {
    return Json.of("name", row.name()).and(change(row.change())).with("straggler", row.straggler());
  }

  private static Json change(Change change) {
    Cost before = change.before();
    Cost after = change.after();
    return Json.of("count_before", before.count())
        .with("count_after", after.count())
        .with("gpu_ns_before", before.isUnknown() ? null : before.gpuNs())
        .with("gpu_ns_after", after.isUnknown() ? null : after.gpuNs())
        .with("copied_bytes_before", before.isUnknown() ? null : before.copiedBytes())
        .with("copied_bytes_after", after.isUnknown() ? null : after.copiedBytes())
        .with("energy_j_before", before.joules())
        .with("energy_j_after", after.joules())
        .with("energy_error_j_before", before.errorJoules())
        .with("energy_error_j_after", after.errorJoules())
        .with("change_percent", change.growthPercent());
  }
}
