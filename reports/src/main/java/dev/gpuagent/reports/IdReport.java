package dev.gpuagent.reports;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.analysis.lookup.Found;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.Units;
import dev.gpuagent.model.Usage;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;

/** The report on one request, or other instance of a range. */
public final class IdReport {
  private static final int ROWS = 15;

  private final Page page;
  private final int limit;

  private IdReport(PrintWriter out, boolean all) {
    page = new Page(out);
    limit = all ? Integer.MAX_VALUE : ROWS;
  }

  /** The profile is that of the whole run. */
  public static void text(Found found, Profile profile, boolean all, PrintWriter out) {
    IdReport report = new IdReport(out, all);
    report.instances(found);
    report.work(found, profile.shortNames());
    report.waits(found.waits());
    report.others(found);
  }

  public static void json(Found found, Profile profile, PrintWriter out) {
    List<Found.Other> others = found.others();
    Json json =
        Json.of("schema", 1)
            .with("id", found.id())
            .with("complete", found.complete())
            .with(
                "instances",
                found.instances(),
                one ->
                    Json.of("range", RangePaths.shown(one.range())).and(InstanceReport.json(one)))
            .with("sites", found.work(), row -> work(row, profile.shortNames()))
            .with("waits", found.waits(), IdReport::waited)
            .with("launched_ns", found.launchedNs());
    (others == null ? json.with("others", null) : json.with("others", others, IdReport::other))
        .print(out);
  }

  private static Json work(Found.Work row, ShortNames kernels) {
    return JsonReport.label(row.label())
        .with("short_name", kernels.of(row.label().name()))
        .with("count", row.count())
        .with("gpu_ns", row.gpuNs())
        .with("bytes", row.bytes())
        .with("energy_j", row.joules());
  }

  private static Json waited(CallRow row) {
    return Json.of("site", row.label().site())
        .with("call", row.label().call())
        .with("count", row.count())
        .with("wait_ns", row.hostNs());
  }

  private static Json other(Found.Other row) {
    return Json.of("range", row.range())
        .with("site", row.site())
        .with("count", row.count())
        .with("gpu_ns", row.gpuNs())
        .with("instances", row.instances())
        .with("chief_id", row.chiefId());
  }

  private void instances(Found found) {
    page.line("The id " + found.id() + ":");
    if (found.instances().isEmpty()) {
      page.line("No instance with it was measured as a whole, but it has this work.");
      return;
    }
    print(
        new Table<RangeInstance>()
            .time("lasted", one -> one.endNs() - one.startNs())
            .time("GPU time", RangeInstance::gpuNs)
            .time("wait", one -> one.usage().get(Usage.WAIT))
            .time("queued", one -> one.usage().get(Usage.QUEUED))
            .number("bytes", one -> Prose.bytes(one.usage().getOrDefault(Usage.BYTES, 0L)))
            .text("range", one -> RangePaths.shown(one.range()))
            .text("when", InstanceReport::when),
        found.instances());
  }

  private void work(Found found, ShortNames kernels) {
    if (!found.complete()) {
      page.heading(
          found.work().isEmpty()
              ? "Its calls cannot be shown, as they are not on the timeline, or the trace is too old."
              : "The rest is not complete, as some of its calls are not on the timeline.");
    }
    if (found.lateNs() > 0 && !found.instances().isEmpty()) {
      page.line(
          "Tasks that began when it was over took "
              + Units.time(found.lateNs())
              + " more, which the rest includes.");
    }
    if (!found.work().isEmpty()) {
      page.blank();
      print(
          new Table<Found.Work>()
              .time("total", Found.Work::gpuNs)
              .number("count", row -> Long.toString(row.count()))
              .number("bytes", row -> Prose.bytes(row.bytes()))
              .number("energy", row -> Prose.optional(row.joules(), j -> "~" + Units.joules(j)))
              .text("kernel", row -> kernels.of(row.label().name()))
              .site(row -> row.label().site()),
          found.work());
    }
  }

  private void waits(List<CallRow> waits) {
    if (!waits.isEmpty()) {
      page.heading("It waited for the device in:");
      print(
          new Table<CallRow>()
              .time("total", CallRow::hostNs)
              .number("count", row -> Long.toString(row.count()))
              .text("call", row -> row.label().call())
              .site(row -> row.label().site()),
          waits);
    }
  }

  private void others(Found found) {
    List<Found.Other> others = found.others();
    String meanwhile =
        "In the " + Units.time(found.launchedNs()) + " in which it had work launched, ";
    if (others == null) {
      page.heading(
          "Too much ran in its time to tell what else had the device: use --from and --to.");
    } else if (!others.isEmpty()) {
      page.heading(meanwhile + "the device also ran:");
      print(
          new Table<Found.Other>()
              .time("total", Found.Other::gpuNs)
              .number("count", row -> Long.toString(row.count()))
              .number(
                  "instances", row -> row.instances() == 0 ? "-" : Long.toString(row.instances()))
              .text("chiefly", row -> Objects.toString(row.chiefId(), "-"))
              .text("range", row -> Objects.toString(row.range(), "-"))
              .site(Found.Other::site),
          others);
    } else if (!found.work().isEmpty()) {
      page.heading(meanwhile + "the timeline has no other work on the device.");
    }
  }

  private <T> void print(Table<T> table, List<T> rows) {
    table.print(Prose.first(limit, rows), page);
    page.more(rows, limit, "with --all");
  }
}
