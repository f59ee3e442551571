package dev.gpuagent.reports;

import static dev.gpuagent.reports.Prose.first;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.gpuagent.analysis.DeviceSummary;
import dev.gpuagent.analysis.DeviceSummary.Point;
import dev.gpuagent.analysis.EnergyGroup;
import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Helper;
import dev.gpuagent.analysis.Memory;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.ShortNames;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Totals;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.IdleTime;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.TimeBins;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the HTML page shows. Each list has a budget of bytes, and keeps its costliest entries. */
final class HtmlData {
  private static final int SITE_BYTES = 1_300_000;
  private static final int IDLE_BYTES = 250_000;
  private static final int GROUP_BYTES = 100_000;
  private static final int DEVICE_BYTES = 600_000;
  private static final int LIST_BYTES = 50_000;
  private static final int GROUP_SITES = 20;
  private static final int ROWS = 15;
  private static final int CALL_ROWS = 50;
  private static final int TEXT_LENGTH = 1000;
  private static final int HISTOGRAM_BARS = 24;
  private static final int FEWEST_POINTS = 128;

  private final Json root = new Json();

  /** Of each list, with what the page leaves out. */
  private final Json lengths = new Json();

  private final List<String> notes = new ArrayList<>();

  private final ShortNames kernels;

  private HtmlData(ShortNames kernels) {
    this.kernels = kernels;
  }

  static JsonObject of(Profile profile) {
    HtmlData data = new HtmlData(profile.shortNames());
    data.overview(profile);
    data.lists(profile);
    return data.root.object;
  }

  /** From the whole profile, whatever the lists leave out. */
  private void overview(Profile profile) {
    Json meanings = new Json();
    Arrays.stream(IdleTime.Cause.values())
        .forEach(cause -> meanings.with(cause.label(), cause.meaning));
    BoundText bound = BoundText.of(profile);
    root.with(
            "incomplete",
            Caveats.incomplete("The figures", profile).map(HtmlData::shown).orElse(null))
        .with("attributed", sum(profile, row -> row.label().site() != null))
        .with("unattributed", sum(profile, row -> row.label().site() == null))
        .with("not_measured", profile.notMeasured())
        .with("processes", profile.processes())
        .with("wall_ns", profile.wallNs())
        .with("idle_ns", profile.idleNs())
        .with("whole_timeline", profile.hasWholeTimeline())
        .with("calls_ns", profile.callsNs())
        .with("program", shown(String.join(", ", profile.programs())))
        .with("bound", JsonReport.bound(bound))
        .with("busy_share", bound == null ? null : bound.bound().busyShare())
        .with("meanings", meanings)
        .with("has_energy", profile.hasEnergy())
        .with(
            "metered_devices",
            profile.devices().stream().filter(device -> device.energy() != null).count())
        .with(
            "peak_bytes",
            profile.devices().stream()
                .map(DeviceSummary::peakBytes)
                .filter(Objects::nonNull)
                .max(Long::compare)
                .orElse(null));
    for (String key : List.of("busy_ns", "energy_j", "idle_j", "other_j", "idle_error_j")) {
      Stream<JsonElement> values =
          profile.devices().stream().map(device -> JsonReport.device(device).object.get(key));
      root.with(
          key,
          values.filter(JsonElement::isJsonPrimitive).mapToDouble(JsonElement::getAsDouble).sum());
    }
  }

  private static Json sum(Profile profile, Predicate<SiteRow> rows) {
    return JsonReport.totals(
        Totals.sum(profile.sites().stream().filter(rows).map(SiteRow::totals).toList()));
  }

  private void lists(Profile profile) {
    notes.addAll(Caveats.of(profile, false));
    int rows = list("sites", profile.sites(), SITE_BYTES, this::site);
    HtmlStacks stacks = new HtmlStacks(root);
    if (!stacks.addRows(first(rows, profile.sites()), SITE_BYTES)) {
      notes.add("The slightest stacks are shown as " + Frame.OTHER_STACKS + ".");
    }
    int causes = list("idle", profile.idle(), IDLE_BYTES, HtmlData::idle);
    stacks.addIdle(profile.idle(), causes, IDLE_BYTES);
    list("devices", profile.devices(), DEVICE_BYTES, HtmlData::device);
    list("findings", profile.findings(), LIST_BYTES, HtmlData::finding);
    list("failures", profile.failures(), LIST_BYTES, JsonReport::failure);
    list("calls", first(CALL_ROWS, profile.calls()), LIST_BYTES, JsonReport::call);
    list("instances", profile.instances(), GROUP_BYTES, InstanceReport::json);
    notes.addAll(first(ROWS, InstanceReport.notes(profile.instances())));
    Memory memory = profile.memory();
    stacks.addMemory(memory.stacks(), IDLE_BYTES);
    list("memory", memory.lines(), LIST_BYTES, MemoryJson::line);
    list("range_memory", memory.ranges(), LIST_BYTES, MemoryJson::range);
    root.with("memory_notes", MemoryText.notes(memory));
    list("energy_groups", profile.energyGroups(), LIST_BYTES, this::energyGroup);
    Helper helper = profile.helper();
    root.with("helper", helper == null ? null : shown(Prose.helper(helper)));
    List<Helper.Caller> callers = helper == null ? List.of() : helper.callers();
    list("callers", first(ROWS, callers), LIST_BYTES, JsonReport::caller);
    for (Grouping grouping : Grouping.ofDeviceWork()) {
      // The table and the flame graph show those.
      if (grouping != Grouping.KERNEL && grouping != Grouping.CALLER) {
        list("by_" + grouping.label(), profile.groups(grouping), GROUP_BYTES, this::group);
      }
    }
    list("notes", List.copyOf(notes), LIST_BYTES, note -> Json.of("text", note));
    root.with("lengths", lengths);
  }

  /** Returns how many of the items fit. */
  private <T> int list(String name, List<T> items, int bytes, Function<T, Json> each) {
    JsonArray array = new JsonArray();
    int left = bytes;
    for (T item : items) {
      JsonElement json = makeShown(each.apply(item).object);
      left -= size(json);
      if (left < 0) {
        notes.add(
            "This page shows %s of %s %s. The JSON report has them all."
                .formatted(array.size(), items.size(), inWords(name)));
        break;
      }
      array.add(json);
    }
    root.object.add(name, array);
    lengths.with(name, items.size());
    return array.size();
  }

  private static String inWords(String list) {
    return switch (list) {
      case "idle" -> "causes of idle time";
      case "memory", "range_memory" -> "rows of memory";
      case "instances" -> "ranges with instances";
      default -> list.replace("by_", "groups by ");
    };
  }

  private static JsonElement makeShown(JsonElement json) {
    if (json.isJsonObject()) {
      // A kernel's name stays whole, for its row's details.
      boolean isSite = json.getAsJsonObject().has("short_name");
      json.getAsJsonObject()
          .asMap()
          .replaceAll((key, value) -> key.equals("name") && isSite ? value : makeShown(value));
    } else if (json.isJsonArray()) {
      json.getAsJsonArray().asList().replaceAll(HtmlData::makeShown);
    } else if (json.isJsonPrimitive() && json.getAsJsonPrimitive().isString()) {
      return new JsonPrimitive(shown(json.getAsString()));
    }
    return json;
  }

  static String shown(String text) {
    return Text.cut(Text.printable(text), TEXT_LENGTH);
  }

  static int size(JsonElement json) {
    return HtmlReport.embed(json.toString()).length() + 1;
  }

  private static Json line(Finding.Line line) {
    return Json.of("frame", line.frame()).with("ns", line.nanoseconds()).with("note", line.note());
  }

  private static Json finding(Finding finding) {
    return JsonReport.finding(finding).with("lines", finding.lines(), HtmlData::line);
  }

  private static Json idle(IdleTime idle) {
    JsonArray stretches = new JsonArray();
    TimeBins bins = idle.overTime();
    for (int bin = 0; bins != null && bin < bins.count(); bin++) {
      if (bins.sum(bin) >= 1) {
        long startNs = bin * bins.widthNs();
        stretches.add(Json.tuple(startNs, startNs + bins.widthNs(), Math.round(bins.sum(bin))));
      }
    }
    return JsonReport.idle(idle)
        .with("text", idle.reason().describe())
        .with("lines", idle.lines(), HtmlData::line)
        .with("over_time", stretches);
  }

  private Json energyGroup(EnergyGroup group) {
    return JsonReport.totals(group.totals())
        .with("names", group.sites().stream().map(row -> kernels.of(row.label().name())).toList());
  }

  private Json share(Group.SiteShare share) {
    return JsonReport.totals(share.totals())
        .with("site", share.label().site())
        .with("short_name", kernels.of(share.label().name()));
  }

  private Json group(Group group) {
    return JsonReport.group(group)
        .with("sites", first(GROUP_SITES, group.sites()), this::share)
        .with("text", Prose.groupName(group))
        .with("more_sites", Math.max(0, group.sites().size() - GROUP_SITES));
  }

  private Json site(SiteRow row) {
    JsonArray bars = new JsonArray();
    if (row.totals().count() > 0) {
      row.durations()
          .buckets(HISTOGRAM_BARS)
          .forEach(bar -> bars.add(Json.tuple(bar.upToNs(), bar.count())));
    }
    return JsonReport.site(row, kernels)
        .with("name", Text.printable(row.label().name()))
        .with("histogram", bars);
  }

  private static Json device(DeviceSummary device) {
    JsonArray points = new JsonArray();
    List<Point> all = device.overTime();
    // A power of two, so that a point ends where a stretch of a cause of idle time does.
    int step = Math.max(1, Integer.highestOneBit(all.size() - 1) / FEWEST_POINTS);
    for (int i = 0; i < all.size(); i += step) {
      List<Point> some = all.subList(i, Math.min(all.size(), i + step));
      double busy = some.stream().collect(Collectors.averagingDouble(Point::busyShare));
      List<Double> watts = some.stream().map(Point::watts).filter(Objects::nonNull).toList();
      long meanWatts = Math.round(watts.stream().collect(Collectors.averagingDouble(each -> each)));
      points.add(
          Json.tuple(
              all.get(i).timeNs(),
              // The page tells from a 0 that there was no work at all.
              Math.max(busy > 0 ? 1 : 0, Math.round(1000 * busy)) / 10.0,
              watts.isEmpty() ? null : meanWatts));
    }
    long endNs = all.get(all.size() - 1).timeNs() + (all.size() > 1 ? all.get(1).timeNs() : 0);
    return JsonReport.device(device).with("over_time", points).with("end_ns", endNs);
  }
}
