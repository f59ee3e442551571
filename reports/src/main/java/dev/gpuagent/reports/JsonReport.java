package dev.gpuagent.reports;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.DeviceSummary;
import dev.gpuagent.analysis.EnergyGroup;
import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Helper;
import dev.gpuagent.analysis.Launch;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Totals;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Occupancy;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The report for programs, whose parts the other formats share. Keys are only ever added. */
public final class JsonReport {
  private JsonReport() {}

  public static void write(Profile profile, PrintWriter out) {
    Helper helper = profile.helper();
    ShortNames kernels = profile.shortNames();
    Json groups = new Json();
    for (Grouping by : Grouping.ofDeviceWork()) {
      groups.with(
          by.label(),
          profile.groups(by),
          group -> group(group).with("sites", group.sites(), JsonReport::share));
    }
    Json.of("schema", 1)
        .with("complete", profile.complete())
        .with("untimed", profile.count(Loss.Kind.UNTIMED))
        .with("dropped", profile.count(Loss.Kind.DROPPED))
        .with("omitted", profile.omitted())
        .with("no_timeline", profile.withoutTimeline(), JsonReport::span)
        .with("estimated", profile.isEstimated())
        .with("processes", profile.processes())
        .with("programs", profile.programs())
        .with("wall_ns", profile.wallNs())
        .with("bound", bound(BoundText.of(profile)))
        .with("devices", profile.devices(), JsonReport::device)
        .with("sites", profile.sites(), row -> site(row, kernels))
        .with("energy_groups", profile.energyGroups(), JsonReport::energyGroup)
        .with("calls", profile.calls(), JsonReport::call)
        .and(MemoryJson.of(profile.memory()))
        .with("helper", helper == null ? null : helper(helper))
        .with("findings", profile.findings(), JsonReport::finding)
        .with("idle", profile.idle(), JsonReport::idle)
        .with("missing", profile.missing(), JsonReport::missing)
        .with("failed_calls", profile.failures(), JsonReport::failure)
        .with("groups", groups)
        .with("instances", profile.instances(), InstanceReport::json)
        .print(out);
  }

  private static Json span(Window span) {
    return Json.of("from_ns", span.fromNs()).with("to_ns", span.toNs());
  }

  private static Json missing(Profile.Missing missing) {
    return Json.of("kind", missing.kind().label())
        .with("reason", missing.reason())
        .with("count", missing.count());
  }

  private static Json energyGroup(EnergyGroup group) {
    return new Json()
        .with("sites", group.sites(), row -> label(row.label()))
        .and(totals(group.totals()));
  }

  static Json call(CallRow row) {
    return Json.of("site", row.label().site())
        .with("call", row.label().call())
        .with("count", row.count())
        .with("host_ns", row.hostNs())
        .with("failed", row.failed());
  }

  private static Json helper(Helper helper) {
    return Json.of("name", helper.name())
        .with("skip", helper.skip())
        .with("callers", helper.callers(), JsonReport::caller);
  }

  static Json caller(Helper.Caller caller) {
    return Json.of("site", caller.site()).with("gpu_ns", caller.gpuNs());
  }

  static Json device(DeviceSummary summary) {
    DeviceSummary.Energy energy = summary.energy();
    return Json.of("name", summary.name())
        .with("vendor", summary.device().vendor())
        .with("host", summary.host())
        .with("uuid", summary.device().uuid())
        .with("busy_ns", summary.busyNs())
        .with("span_ns", summary.spanNs())
        .with("peak_bytes", summary.peakBytes())
        .with("energy_j", energy == null ? null : energy.joules())
        .with("idle_j", energy == null ? null : energy.idleJoules())
        .with("other_j", energy == null ? null : energy.otherJoules())
        .with("idle_error_j", energy == null ? null : energy.splitErrorJoules())
        .with("mean_w", energy == null ? null : energy.meanWatts())
        .with("energy_source", energy == null ? null : energy.source())
        .with("energy_notes", summary.energyNotes());
  }

  static Json site(SiteRow row, ShortNames kernels) {
    return label(row.label())
        .with("short_name", kernels.of(row.label().name()))
        .and(totals(row.totals()))
        .with("median_ns", row.durations().percentile(50))
        .with("p99_ns", row.durations().percentile(99))
        .with("delay_median_ns", row.delays().percentile(50))
        .with("delay_p99_ns", row.delays().percentile(99))
        .with("timing", row.totals().count() == 0 ? null : row.timing().label())
        .with("missing", row.missing())
        .with("inferred", row.inferred())
        .with("bytes_per_s", row.bytesPerSecond())
        .with("launch", launch(row.launch()));
  }

  private static @Nullable Json launch(@Nullable Launch launch) {
    if (launch == null) {
      return null;
    }
    Geometry geometry = launch.geometry();
    Json attributes = new Json();
    for (Attribute each : geometry.attributes()) {
      attributes.with(each.name(), requireNonNullElse(each.text(), each.number()));
    }
    Occupancy occupancy = launch.occupancy();
    Occupancy.Limiter limiter = occupancy == null ? null : occupancy.limiter();
    return Json.of("grid", size(geometry.grid()))
        .with("block", size(geometry.block()))
        .with("share", launch.share())
        .with("registers", geometry.number(Geometry.REGISTERS))
        .with("shared_bytes", geometry.sharedBytes())
        .with("local_bytes", geometry.number(Geometry.LOCAL))
        .with("occupancy", occupancy == null ? null : occupancy.share())
        .with("limiter", limiter == null ? null : limiter.label())
        .with("waves", launch.waves())
        .with("attributes", attributes);
  }

  static @Nullable Json bound(@Nullable BoundText text) {
    if (text == null) {
      return null;
    }
    SiteRow kernel = text.bound().kernel();
    return Json.of("by", text.bound().kind().label())
        .with("share", text.bound().share())
        .with("kernel", kernel == null ? null : kernel.label().name())
        .with("text", text.sentences())
        .with("command", text.command());
  }

  private static @Nullable List<Long> size(@Nullable Dim3 size) {
    return size == null ? null : List.of(size.x(), size.y(), size.z());
  }

  static Json label(SiteRow.Label row) {
    return Json.of("site", row.site()).with("kind", row.kind().label()).with("name", row.name());
  }

  static Json totals(Totals totals) {
    boolean timed = totals.count() > 0;
    return Json.of("count", totals.count())
        .with("gpu_ns", timed ? totals.gpuNs() : null)
        .with("bytes", timed ? totals.bytes() : null)
        .with("energy_j", totals.joules())
        .with("energy_error_j", totals.errorJoules())
        .with("mean_w", totals.meanWatts());
  }

  static Json finding(Finding finding) {
    return Json.of("rule", finding.rule())
        .with("site", finding.site())
        .with("cost_ns", finding.costNs())
        .with("upper_bound", finding.upperBound())
        .with("evidence", finding.evidence())
        .with("advice", finding.advice())
        .with("frames", finding.lines().stream().map(Finding.Line::frame).toList())
        .with("minor", finding.minor());
  }

  static Json idle(IdleTime idle) {
    return Json.of("cause", idle.reason().cause().label())
        .with("site", idle.reason().site())
        .with("call", idle.reason().call())
        .with("library", idle.reason().library())
        .with("next_site", idle.reason().nextSite())
        .with("idle_ns", idle.nanoseconds())
        .with("count", idle.count())
        .with("start_up", idle.reason().startUp())
        .with("frames", idle.lines().stream().map(Finding.Line::frame).toList());
  }

  static Json failure(Profile.Failure failure) {
    return Json.of("site", failure.site())
        .with("call", failure.call())
        .with("error", failure.error())
        .with("count", failure.count());
  }

  static Json group(Group group) {
    return Json.of("name", group.name())
        .and(totals(group.totals()))
        .with("span_ns", group.totals().spanNs())
        .with("straggler", group.straggler())
        .with("slowest_process", group.slowestProcess())
        .with("program", group.program());
  }

  static Json share(Group.SiteShare share) {
    return label(share.label()).and(totals(share.totals()));
  }
}
