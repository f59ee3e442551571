package dev.gpuagent.reports;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.DeviceSummary;
import dev.gpuagent.analysis.EnergyGroup;
import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Helper;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Totals;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.Holder;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Loss;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.apache.commons.text.translate.JavaUnicodeEscaper;

/** The report for programs. Keys are only ever added. */
public final class JsonReport {
  private static final int SCHEMA = 1;

  private JsonReport() {}

  public static void write(Profile profile, PrintWriter out) {
    print(tree(profile), out);
  }

  static void print(JsonObject tree, PrintWriter out) {
    Gson gson =
        new GsonBuilder().serializeNulls().setPrettyPrinting().disableHtmlEscaping().create();
    out.println(ascii(gson.toJson(tree)));
  }

  /** Escapes JSON or JavaScript, so that it survives any encoding and no terminal obeys it. */
  static String ascii(String text) {
    return JavaUnicodeEscaper.above('~').translate(text);
  }

  static JsonObject tree(Profile profile) {
    JsonObject root = new JsonObject();
    root.addProperty("schema", SCHEMA);
    root.addProperty("complete", profile.complete());
    root.addProperty("untimed", profile.count(Loss.Kind.UNTIMED));
    root.addProperty("dropped", profile.count(Loss.Kind.DROPPED));
    root.addProperty("omitted", profile.omitted());
    root.add(
        "no_timeline",
        array(
            profile.withoutTimeline(),
            (span, json) -> {
              json.addProperty("from_ns", span.fromNs());
              json.addProperty("to_ns", span.toNs());
            }));
    root.addProperty("estimated", profile.isEstimated());
    root.addProperty("processes", profile.processes());
    root.add("programs", strings(profile.programs()));
    root.addProperty("wall_ns", profile.wallNs());
    root.add("devices", array(profile.devices(), JsonReport::device));
    root.add("sites", array(profile.sites(), JsonReport::site));
    root.add("energy_groups", array(profile.energyGroups(), JsonReport::energyGroup));
    root.add("calls", array(profile.calls(), JsonReport::call));
    root.add("peak_memory", array(profile.holders(), JsonReport::holder));
    Helper helper = profile.helper();
    root.add("helper", helper == null ? JsonNull.INSTANCE : helper(helper));
    root.add("findings", array(profile.findings(), JsonReport::finding));
    root.add("idle", array(profile.idle(), JsonReport::idle));
    root.add(
        "missing",
        array(
            profile.missing(),
            (missing, json) -> {
              json.addProperty("kind", missing.kind().label());
              json.addProperty("reason", missing.reason());
              json.addProperty("count", missing.count());
            }));
    root.add("failed_calls", array(profile.failures(), JsonReport::failure));
    JsonObject groups = new JsonObject();
    for (Grouping grouping : Grouping.ofDeviceWork()) {
      groups.add(grouping.label(), array(profile.groups(grouping), JsonReport::group));
    }
    root.add("groups", groups);
    root.add("instances", array(profile.instances(), InstanceReport::json));
    return root;
  }

  static <T> JsonArray array(Collection<T> items, BiConsumer<T, JsonObject> fill) {
    JsonArray array = new JsonArray();
    for (T item : items) {
      JsonObject json = new JsonObject();
      fill.accept(item, json);
      array.add(json);
    }
    return array;
  }

  static JsonArray strings(List<String> texts) {
    JsonArray array = new JsonArray();
    texts.forEach(array::add);
    return array;
  }

  static void energyGroup(EnergyGroup group, JsonObject json) {
    json.add("sites", array(group.sites(), (row, site) -> label(row.label(), site)));
    totals(group.totals(), json);
  }

  static void call(CallRow row, JsonObject json) {
    json.addProperty("site", row.label().site());
    json.addProperty("call", row.label().call());
    json.addProperty("count", row.count());
    json.addProperty("host_ns", row.hostNs());
    json.addProperty("failed", row.failed());
  }

  static void holder(Holder holder, JsonObject json) {
    json.addProperty("site", holder.site());
    json.addProperty("bytes", holder.bytes());
    json.addProperty("count", holder.count());
  }

  private static JsonObject helper(Helper helper) {
    JsonObject json = new JsonObject();
    json.addProperty("name", helper.name());
    json.addProperty("skip", helper.skip());
    json.add("callers", array(helper.callers(), JsonReport::caller));
    return json;
  }

  static void caller(Helper.Caller caller, JsonObject json) {
    json.addProperty("site", caller.site());
    json.addProperty("gpu_ns", caller.gpuNs());
  }

  static void device(DeviceSummary summary, JsonObject json) {
    DeviceSummary.Energy energy = summary.energy();
    json.addProperty("name", summary.name());
    json.addProperty("vendor", summary.device().vendor());
    json.addProperty("host", summary.host());
    json.addProperty("uuid", Objects.toString(summary.device().uuid(), null));
    json.addProperty("busy_ns", summary.busyNs());
    json.addProperty("span_ns", summary.spanNs());
    json.addProperty("peak_bytes", summary.peakBytes());
    json.addProperty("energy_j", energy == null ? null : energy.joules());
    json.addProperty("idle_j", energy == null ? null : energy.idleJoules());
    json.addProperty("other_j", energy == null ? null : energy.otherJoules());
    json.addProperty("idle_error_j", energy == null ? null : energy.splitErrorJoules());
    json.addProperty("mean_w", energy == null ? null : energy.meanWatts());
    json.addProperty("energy_source", energy == null ? null : energy.source());
    json.add("energy_notes", strings(summary.energyNotes()));
  }

  static void site(SiteRow row, JsonObject json) {
    label(row.label(), json);
    totals(row.totals(), json);
    json.addProperty("median_ns", row.durations().percentile(50));
    json.addProperty("p99_ns", row.durations().percentile(99));
    json.addProperty("delay_median_ns", row.delays().percentile(50));
    json.addProperty("delay_p99_ns", row.delays().percentile(99));
    json.addProperty("timing", row.timing().label());
    json.addProperty("missing", row.missing());
  }

  static void label(SiteRow.Label label, JsonObject json) {
    json.addProperty("site", label.site());
    json.addProperty("kind", label.kind().label());
    json.addProperty("name", label.name());
  }

  static void totals(Totals totals, JsonObject json) {
    json.addProperty("count", totals.count());
    json.addProperty("gpu_ns", totals.gpuNs());
    json.addProperty("bytes", totals.bytes());
    json.addProperty("energy_j", totals.joules());
    json.addProperty("energy_error_j", totals.errorJoules());
    json.addProperty("mean_w", totals.meanWatts());
  }

  static void finding(Finding finding, JsonObject json) {
    json.addProperty("rule", finding.rule());
    json.addProperty("site", finding.site());
    json.addProperty("cost_ns", finding.costNs());
    json.addProperty("evidence", finding.evidence());
    json.addProperty("advice", finding.advice());
    json.add("frames", strings(finding.lines().stream().map(Finding.Line::frame).toList()));
    json.addProperty("minor", finding.minor());
  }

  static void idle(IdleTime idle, JsonObject json) {
    json.addProperty("cause", idle.reason().cause().label());
    json.addProperty("site", idle.reason().site());
    json.addProperty("call", idle.reason().call());
    json.addProperty("next_site", idle.reason().nextSite());
    json.addProperty("idle_ns", idle.nanoseconds());
    json.addProperty("count", idle.count());
    json.addProperty("start_up", idle.reason().startUp());
    json.add("frames", strings(idle.lines().stream().map(Finding.Line::frame).toList()));
  }

  static void failure(Profile.Failure failure, JsonObject json) {
    json.addProperty("site", failure.site());
    json.addProperty("call", failure.call());
    json.addProperty("error", failure.error());
    json.addProperty("count", failure.count());
  }

  static void groupTotals(Group group, JsonObject json) {
    json.addProperty("name", group.name());
    totals(group.totals(), json);
    json.addProperty("span_ns", group.totals().spanNs());
    json.addProperty("straggler", group.straggler());
    json.addProperty("slowest_process", group.slowestProcess());
    json.addProperty("program", group.program());
  }

  private static void group(Group group, JsonObject json) {
    groupTotals(group, json);
    json.add("sites", array(group.sites(), JsonReport::share));
  }

  static void share(Group.SiteShare share, JsonObject json) {
    label(share.label(), json);
    totals(share.totals(), json);
  }
}
