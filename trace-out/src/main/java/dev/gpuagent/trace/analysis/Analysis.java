package dev.gpuagent.trace.analysis;

import dev.gpuagent.trace.findings.Diagnosis;
import dev.gpuagent.trace.findings.Timeline;
import dev.gpuagent.trace.model.CappedMap;
import dev.gpuagent.trace.model.CommonClock;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.DeviceKey;
import dev.gpuagent.trace.model.Loss;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.model.SiteRules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Adds up any number of parts, which may be open side by side, in bounded memory. */
public final class Analysis {
  /** Stands for whatever came after a table was full. */
  static final String OTHERS = "(others)";

  private static final int MAX_ROWS = 10_000;
  private static final int MAX_GROUPS = 2000;
  private static final int MAX_REASONS = 1000;

  private final SiteRules overrides;
  private final CommonClock clock = new CommonClock();
  private final Diagnosis diagnosis = new Diagnosis();
  private final Map<Long, Timeline> timelines = new HashMap<>();
  private final Map<DeviceKey, DeviceBook> devices = new LinkedHashMap<>();
  private final Map<Grouping, CappedMap<String, GroupBook>> groups = new EnumMap<>(Grouping.class);
  private final CappedMap<SiteRow.Key, SiteRow> rows =
      new CappedMap<>(MAX_ROWS, Analysis::otherRow, SiteRow::new);
  private final CappedMap<Profile.Missing, AtomicLong> missing =
      new CappedMap<>(
          MAX_REASONS, key -> new Profile.Missing(key.kind(), OTHERS, 0), key -> new AtomicLong());
  private final CappedMap<Profile.Failure, AtomicLong> failures =
      new CappedMap<>(
          MAX_REASONS,
          key -> new Profile.Failure(null, OTHERS, OTHERS, 0),
          key -> new AtomicLong());
  private final Set<String> appPrefixes = new LinkedHashSet<>();
  private String latestHost = "";
  private long originNs;
  private boolean complete = true;

  /** Each list of {@code overrides} that is not empty replaces the one that was recorded. */
  public Analysis(SiteRules overrides) {
    this.overrides = overrides;
  }

  public PartAnalysis begin(ProcessInfo process) {
    if (!process.host().equals(latestHost)) {
      devices.values().stream()
          .filter(book -> book.host.equals(latestHost))
          .forEach(DeviceBook::compact);
      latestHost = process.host();
    }
    long shiftNs = clock.shiftFor(process);
    if (timelines.isEmpty()) {
      originNs = process.startNs() + shiftNs;
    }
    SiteRules rules =
        new SiteRules(
            overrides.app().isEmpty() ? process.rules().app() : overrides.app(),
            overrides.skip().isEmpty() ? process.rules().skip() : overrides.skip());
    appPrefixes.addAll(rules.app());
    Timeline timeline = timelines.computeIfAbsent(process.key(), key -> diagnosis.newTimeline());
    return new PartAnalysis(this, process, rules, timeline, shiftNs);
  }

  /** Call it once every part has ended. */
  public Profile result() {
    List<DeviceSummary> summaries = new ArrayList<>();
    Map<String, GroupBook> deviceGroups = new LinkedHashMap<>();
    for (DeviceBook book : devices.values()) {
      if (book.group.totals.count() > 0) {
        String name = nameOf(book);
        summaries.add(book.summarize(name));
        deviceGroups.put(book.host + " " + name, book.group);
      }
    }
    Map<Grouping, List<Group>> grouped = new EnumMap<>(Grouping.class);
    groups.forEach(
        (grouping, books) -> grouped.put(grouping, summarize(grouping, books.entries())));
    grouped.put(Grouping.DEVICE, summarize(Grouping.DEVICE, deviceGroups));
    return new Profile(
        complete,
        timelines.size(),
        summaries,
        rows.entries().values().stream()
            .sorted(Comparator.comparingLong(row -> -row.totals().gpuNs()))
            .toList(),
        grouped,
        missing.entries().entrySet().stream()
            .map(
                entry ->
                    new Profile.Missing(
                        entry.getKey().kind(), entry.getKey().reason(), entry.getValue().get()))
            .toList(),
        failures.entries().entrySet().stream()
            .map(
                entry ->
                    new Profile.Failure(
                        entry.getKey().site(),
                        entry.getKey().call(),
                        entry.getKey().error(),
                        entry.getValue().get()))
            .toList(),
        diagnosis.idleTimes(),
        diagnosis.findings(),
        unmatchedApp());
  }

  private List<String> unmatchedApp() {
    List<String> sites =
        rows.entries().keySet().stream().map(SiteRow.Key::site).filter(Objects::nonNull).toList();
    return appPrefixes.stream()
        .filter(
            prefix -> !sites.isEmpty() && sites.stream().noneMatch(site -> site.startsWith(prefix)))
        .toList();
  }

  private String nameOf(DeviceBook book) {
    List<DeviceBook> namesakes =
        devices.values().stream()
            .filter(
                other ->
                    other.host.equals(book.host) && other.device.name().equals(book.device.name()))
            .toList();
    return book.device.name() + (namesakes.size() > 1 ? " #" + namesakes.indexOf(book) : "");
  }

  private static List<Group> summarize(Grouping grouping, Map<String, GroupBook> books) {
    // Stages and ranges do different work, so one is not expected to match another.
    boolean peers = grouping != Grouping.STAGE && grouping != Grouping.RANGE;
    double limitNs =
        GroupBook.stragglerLimitNs(books.values().stream().map(book -> book.totals).toList());
    return books.entrySet().stream()
        .map(
            entry ->
                entry
                    .getValue()
                    .summarize(entry.getKey(), peers && entry.getValue().totals.gpuNs() > limitNs))
        .sorted(Comparator.comparingLong(group -> -group.totals().gpuNs()))
        .toList();
  }

  static SiteRow.Key otherRow(SiteRow.Key key) {
    return new SiteRow.Key(null, key.kind(), OTHERS);
  }

  SiteRow row(SiteRow.Key key) {
    return rows.get(key);
  }

  GroupBook group(Grouping grouping, String name) {
    return groups
        .computeIfAbsent(
            grouping, unused -> new CappedMap<>(MAX_GROUPS, key -> OTHERS, key -> new GroupBook()))
        .get(name);
  }

  DeviceBook device(ProcessInfo process, Device device) {
    return devices.computeIfAbsent(
        DeviceKey.of(process, device), key -> new DeviceBook(device, key.host(), originNs));
  }

  void count(Loss loss) {
    missing.get(new Profile.Missing(loss.kind(), loss.reason(), 0)).addAndGet(loss.count());
  }

  void countFailure(@Nullable String site, String call, String error) {
    failures.get(new Profile.Failure(site, call, error, 0)).incrementAndGet();
  }

  void partEnded(boolean wasComplete) {
    complete &= wasComplete;
  }
}
