package dev.gpuagent.reports;

import static dev.gpuagent.model.Units.percent;
import static dev.gpuagent.model.Units.time;
import static dev.gpuagent.reports.Prose.first;
import static dev.gpuagent.reports.Prose.site;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.DeviceSummary;
import dev.gpuagent.analysis.EnergyGroup;
import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.InstanceRow;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Totals;
import dev.gpuagent.model.Units;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The report for a terminal: on one screen, in full, or as the summary at exit. */
public final class TextReport {
  private static final int ALL = Integer.MAX_VALUE;
  private static final int ROWS = 10;
  private static final int FEW = 3;
  private static final int SCREEN = 5;
  private static final int GROUPS = 2000;
  private static final int GROUP_SITES = 100;

  private final Profile profile;
  private final ShortNames kernels;
  private final Page page;
  private final AdviceText advice;
  private final @Nullable BoundText bound;

  private TextReport(Profile profile, PrintWriter out) {
    this.profile = profile;
    kernels = profile.shortNames();
    page = new Page(out);
    advice = new AdviceText(profile, page);
    bound = BoundText.of(profile);
    Caveats.incomplete("The figures", profile).ifPresent(page::line);
  }

  public static void summary(Profile profile, PrintWriter out) {
    TextReport report = new TextReport(profile, out);
    report.sites(ROWS, "rows in the report");
    report.groups(Grouping.RANGE, ROWS);
    report.instances(SCREEN, profile.instances().size() > 1 ? 1 : FEW);
    report.devices();
    Caveats.of(profile, true).forEach(report.page::line);
    report.failures(FEW);
    BoundText bound = report.bound;
    if (bound != null) {
      report.advice.idleInBrief(bound);
    }
    report.advice.helper();
    report.advice.digest(FEW);
    if (bound != null && bound.isLastWord()) {
      bound.print(report.page);
    }
  }

  /** The answer first. With a grouping, each group's own call sites follow it. */
  public static void brief(Profile profile, @Nullable Grouping by, PrintWriter out) {
    TextReport report = new TextReport(profile, out);
    report.bound();
    report.sites(SCREEN, "rows");
    Caveats.of(profile, false).forEach(report.page::line);
    report.failures(FEW);
    report.advice.helper();
    report.advice.digest(SCREEN);
    if (by == Grouping.CALL) {
      report.calls(ALL);
    } else if (by == Grouping.INSTANCE && profile.instances().isEmpty()) {
      report.page.heading("No request or other instance of a range was measured.");
    } else if (by == Grouping.INSTANCE) {
      report.instances(GROUPS, ALL);
    } else if (by != null) {
      report.groupsWithSites(by);
      report.instances(by == Grouping.RANGE ? GROUPS : 0, ALL);
    }
    report.page.heading(
        "Add --all for every row and finding, launch sizes, ranges, devices, memory and idle time.");
  }

  /** With a grouping, also lists each group's own call sites. */
  public static void full(Profile profile, @Nullable Grouping by, PrintWriter out) {
    TextReport report = new TextReport(profile, out);
    report.bound();
    report.sites(ALL, "");
    report.durations();
    LaunchText launches = new LaunchText(profile, report.page);
    launches.kernels();
    launches.copies();
    for (Grouping grouping : Grouping.ofDeviceWork()) {
      boolean named = grouping == Grouping.RANGE || grouping == Grouping.STAGE;
      if (grouping == by) {
        report.groupsWithSites(grouping);
      } else if (named || (grouping.hasPeers() && profile.groups(grouping).size() > 1)) {
        report.groups(grouping, GROUPS);
      }
    }
    report.instances(GROUPS, ALL);
    report.calls(by == Grouping.CALL ? ALL : ROWS);
    report.devices();
    Caveats.of(profile, false).forEach(report.page::line);
    report.failures(ALL);
    MemoryText.print(profile.memory(), report.page);
    report.advice.helper();
    report.advice.idle();
    report.advice.allFindings();
  }

  /** Only who holds the memory, and the findings on that. */
  public static void memory(Profile profile, PrintWriter out) {
    TextReport report = new TextReport(profile, out);
    report.devices();
    MemoryText.print(profile.memory(), report.page);
    report.advice.onMemory();
  }

  private void bound() {
    if (bound != null) {
      bound.print(page);
      page.blank();
    }
  }

  private void sites(int limit, String rest) {
    List<SiteRow> rows = profile.sites();
    if (profile.operations() == 0) {
      page.line("No GPU work was timed.");
    }
    if (!rows.isEmpty()) {
      totals(SiteRow::totals, SiteRow::missing)
          .text("kernel", this::name)
          .site(row -> row.label().site())
          .print(first(limit, rows), page);
    }
    page.more(rows, limit, rest);
    for (EnergyGroup group : first(limit, profile.energyGroups())) {
      List<String> names =
          group.sites().stream().map(row -> kernels.of(row.label().name())).toList();
      page.line(
          "%s for %s%s together, which the readings cannot tell apart."
              .formatted(
                  Prose.joulesWithError(group.totals()),
                  String.join(" + ", first(ROWS, names)),
                  names.size() > ROWS ? " + " + (names.size() - ROWS) + " more" : ""));
    }
  }

  private void durations() {
    if (profile.operations() > 0) {
      page.heading("Duration, and delay from launch to start:");
      new Table<SiteRow>()
          .time("median", row -> row.durations().percentile(50))
          .time("p99", row -> row.durations().percentile(99))
          .time("delay", row -> row.delays().percentile(50))
          .time("delay p99", row -> row.delays().percentile(99))
          .text("kernel", this::name)
          .site(row -> row.label().site())
          .print(profile.sites(), page);
    }
  }

  private void groups(Grouping grouping, int limit) {
    List<Group> groups = profile.groups(grouping);
    if (!groups.isEmpty()) {
      page.blank();
      totals(Group::totals, group -> 0)
          .text(
              grouping.label(),
              group ->
                  grouping == Grouping.KERNEL ? kernels.of(group.name()) : Prose.groupName(group))
          .print(first(limit, groups), page);
    }
    page.more(groups, limit, "in the JSON report");
  }

  private void groupsWithSites(Grouping grouping) {
    List<Group> groups = profile.groups(grouping);
    if (groups.isEmpty()) {
      page.heading("No work belongs to a " + grouping.label() + ".");
    }
    groups(grouping, GROUPS);
    Table<Group.SiteShare> sites =
        totals(Group.SiteShare::totals, share -> 0)
            .text("kernel", share -> kernels.of(share.label().name()))
            .site(share -> share.label().site());
    for (Group group : first(GROUPS, groups)) {
      page.heading((grouping == Grouping.KERNEL ? kernels.of(group.name()) : group.name()) + ":");
      sites.print(first(GROUP_SITES, group.sites()), page);
      page.more(group.sites(), GROUP_SITES, "in the JSON report");
    }
  }

  private void instances(int limit, int slowest) {
    List<InstanceRow> rows = first(limit, profile.instances());
    if (!rows.isEmpty()) {
      InstanceReport.table(rows, page);
      page.more(profile.instances(), limit, "with --by instance");
      InstanceReport.notes(rows).forEach(page::line);
      InstanceReport.slowest(rows, slowest, page);
    }
  }

  private void calls(int limit) {
    List<CallRow> calls = profile.calls();
    if (!calls.isEmpty()) {
      ShortNames names = new ShortNames(calls.stream().map(row -> row.label().call()));
      page.heading("Host time in GPU calls (" + time(profile.callsNs()) + "):");
      new Table<CallRow>()
          .time("total", CallRow::hostNs)
          .number("count", row -> Long.toString(row.count()))
          .time("mean", row -> (double) row.hostNs() / Math.max(1, row.count()))
          .number("failed", row -> row.failed() == 0 ? "-" : Long.toString(row.failed()))
          .text("call", row -> names.of(row.label().call()))
          .site(row -> row.label().site())
          .print(first(limit, calls), page);
    }
    page.more(calls, limit, "with --by call");
  }

  private void devices() {
    page.blank();
    boolean severalHosts = profile.groups(Grouping.HOST).size() > 1;
    for (DeviceSummary device : profile.devices()) {
      page.line(
          "%s: busy %s of %s (%s)%s"
              .formatted(
                  (severalHosts ? device.host() + " " : "") + device.name(),
                  time(device.busyNs()),
                  time(device.spanNs()),
                  percent(device.busyNs(), device.spanNs()),
                  device.peakBytes() == null
                      ? ""
                      : ", peak memory " + Units.bytes(device.peakBytes())));
      DeviceSummary.Energy energy = device.energy();
      if (energy != null) {
        page.hang(
            "  ",
            "energy %s in %s (mean %s, by the %s): idle %s, other %s (+-%s)"
                .formatted(
                    Units.joules(energy.joules()),
                    time(energy.measuredNs()),
                    Units.watts(energy.meanWatts()),
                    energy.source(),
                    Units.joules(energy.idleJoules()),
                    Units.joules(energy.otherJoules()),
                    Units.joules(energy.splitErrorJoules())));
      }
      for (String note : device.energyNotes()) {
        page.hang("  ", (energy == null ? "no energy: " : "note: ") + note);
      }
    }
  }

  private void failures(int limit) {
    for (Profile.Failure failure : first(limit, profile.failures())) {
      page.line(
          "%s failed: %s with %s at %s"
              .formatted(failure.count(), failure.call(), failure.error(), site(failure.site())));
    }
  }

  private <T> Table<T> totals(Function<T, Totals> of, ToLongFunction<T> notMeasured) {
    long allNs = profile.gpuNs();
    Table<T> table =
        new Table<T>()
            .number("total", ifTimed(of, sum -> time(sum.gpuNs())))
            .number("share", ifTimed(of, sum -> percent(sum.gpuNs(), allNs)))
            .number(
                "count", row -> Prose.count(of.apply(row).count(), notMeasured.applyAsLong(row)))
            .number("mean", ifTimed(of, sum -> time((double) sum.gpuNs() / sum.count())))
            .number("bytes", ifTimed(of, sum -> Prose.bytes(sum.bytes())));
    if (profile.hasEnergy()) {
      table.number("energy", ifTimed(of, Prose::joulesWithError));
      table.number("power", ifTimed(of, sum -> Prose.optional(sum.meanWatts(), Units::watts)));
    }
    return table;
  }

  private static <T> Function<T, String> ifTimed(
      Function<T, Totals> of, Function<Totals, String> cell) {
    return of.andThen(totals -> totals.count() == 0 ? "-" : cell.apply(totals));
  }

  private String name(SiteRow row) {
    return kernels.of(row.label().name())
        + (" " + row.timing().mark).stripTrailing()
        + (row.missing() > 0 ? " [partial]" : "")
        + (row.inferred() > 0 ? " [inferred]" : "");
  }
}
