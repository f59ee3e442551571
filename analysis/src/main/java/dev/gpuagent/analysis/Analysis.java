package dev.gpuagent.analysis;

import static dev.gpuagent.model.Text.OTHERS;

import dev.gpuagent.analysis.energy.Settled;
import dev.gpuagent.analysis.findings.Chronology;
import dev.gpuagent.analysis.findings.Diagnosis;
import dev.gpuagent.model.CappedMap;
import dev.gpuagent.model.CommonClock;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceKey;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SiteRules;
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
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Adds up any number of parts, which may be open side by side, in bounded memory. */
public final class Analysis {

  private static final int MAX_ROWS = 10_000;
  static final int MAX_GROUPS = 2000;
  private static final int MAX_REASONS = 1000;

  private final SiteRules overrides;
  private final Window window;
  private final CommonClock clock = new CommonClock();
  private final Diagnosis diagnosis = new Diagnosis();
  private final Consumer<EnergyCharge> charges;

  /**
   * Those whose latest part has ended. Their energy waits, as a fit must not end where a file does.
   */
  private final List<RecordingAnalysis> pausing = new ArrayList<>();

  private final Map<Long, Chronology> chronologies = new HashMap<>();
  private final Map<DeviceKey, DeviceTotals> devices = new LinkedHashMap<>();
  private final Map<Grouping, CappedMap<String, GroupTotals>> groups =
      new EnumMap<>(Grouping.class);
  private final CappedMap<SiteRow.Label, SiteRow> rows =
      new CappedMap<>(MAX_ROWS, Analysis::otherRow, SiteRow::new);
  private final CappedMap<Profile.Missing, AtomicLong> missing =
      new CappedMap<>(
          MAX_REASONS, key -> new Profile.Missing(key.kind(), OTHERS, 0), key -> new AtomicLong());
  private final CappedMap<Profile.Failure, AtomicLong> failures =
      new CappedMap<>(
          MAX_REASONS,
          key -> new Profile.Failure(null, OTHERS, OTHERS, 0),
          key -> new AtomicLong());
  private final CappedMap<SiteRow.Label, AtomicLong> missingByRow =
      new CappedMap<>(MAX_ROWS, Analysis::otherRow, key -> new AtomicLong());
  private final Set<String> appPrefixes = new LinkedHashSet<>();
  private final Set<String> skipPrefixes = new LinkedHashSet<>();
  private final Set<String> programs = new LinkedHashSet<>();
  private final CappedMap<CallRow.Label, CallRow> calls =
      new CappedMap<>(MAX_ROWS, label -> new CallRow.Label(OTHERS, OTHERS), CallRow::new);
  private final CappedMap<String, InstanceRow> instances =
      new CappedMap<>(MAX_GROUPS, range -> OTHERS, InstanceRow::new);
  private final List<Window> withoutTimeline = new ArrayList<>();
  private long firstNs = Long.MAX_VALUE;
  private long lastNs = Long.MIN_VALUE;
  private String latestHost = "";
  private long originNs;
  private long omitted;
  private boolean complete = true;

  /** Each list of {@code overrides} that is not empty replaces the one that was recorded. */
  public Analysis(SiteRules overrides) {
    this(overrides, Window.ALL);
  }

  public Analysis(SiteRules overrides, Window window) {
    this(overrides, window, charge -> {});
  }

  /** Tells {@code charges} each key's energy, as it is shared out. */
  public Analysis(SiteRules overrides, Consumer<EnergyCharge> charges) {
    this(overrides, Window.ALL, charges);
  }

  private Analysis(SiteRules overrides, Window window, Consumer<EnergyCharge> charges) {
    this.overrides = overrides;
    this.window = window;
    this.charges = charges;
  }

  public RecordingAnalysis begin(ProcessInfo process) {
    for (RecordingAnalysis recording : pausing) {
      if (recording.resume(process)) {
        pausing.remove(recording);
        return recording;
      }
    }
    long shiftNs = clock.shiftFor(process);
    finish(recording -> !recording.mayGoOnAfter(process, shiftNs));
    if (!process.host().equals(latestHost)) {
      devices.values().stream()
          .filter(totals -> totals.host.equals(latestHost))
          .forEach(DeviceTotals::compact);
      latestHost = process.host();
    }
    if (chronologies.isEmpty()) {
      originNs = process.startNs() + shiftNs;
    }
    if (process.folded() != null) {
      withoutTimeline.add(
          new Window(
              process.startNs() + shiftNs - originNs,
              process.foldedUntilNs() + shiftNs - originNs));
    }
    SiteRules rules =
        new SiteRules(
            overrides.app().isEmpty() ? process.rules().app() : overrides.app(),
            overrides.skip().isEmpty() ? process.rules().skip() : overrides.skip());
    appPrefixes.addAll(rules.app());
    skipPrefixes.addAll(rules.skip());
    programs.add(process.name());
    Chronology chronology =
        chronologies.computeIfAbsent(
            process.key(), key -> diagnosis.newChronology(rules, shiftNs - originNs));
    Clipper clipper = window.isAll() ? null : new Clipper(window, originNs - shiftNs);
    return new RecordingAnalysis(this, process, rules, chronology, shiftNs, clipper);
  }

  /** Shares out the energy that is left. Call it once every part has ended, as the next. */
  public void finish() {
    finish(recording -> true);
  }

  /** Tells of the energy that has been shared out for good while the recordings still run. */
  public void settledEnergy(Settled<Key> out) {
    devices.values().forEach(device -> device.settledEnergy(out));
  }

  public Profile result() {
    finish();
    return soFar();
  }

  /** All but what only the end brings: the energy, and the findings on the latest events. */
  public Profile soFar() {
    markPartialRows();
    List<DeviceSummary> summaries = new ArrayList<>();
    Map<String, GroupTotals> deviceGroups = new LinkedHashMap<>();
    for (DeviceTotals totals : devices.values()) {
      if (totals.group.totals.count() > 0) {
        String name = nameOf(totals);
        summaries.add(totals.summarize(name));
        deviceGroups.put(totals.host + " " + name, totals.group);
      }
    }
    Map<Grouping, List<Group>> grouped = new EnumMap<>(Grouping.class);
    groups.forEach(
        (grouping, members) -> grouped.put(grouping, summarize(grouping, members.entries())));
    grouped.put(Grouping.DEVICE, summarize(Grouping.DEVICE, deviceGroups));
    List<SiteRow> sites =
        rows.entries().values().stream()
            .sorted(Comparator.comparingLong(row -> -row.totals().gpuNs()))
            .toList();
    SiteRules rules = new SiteRules(List.copyOf(appPrefixes), List.copyOf(skipPrefixes));
    Helper helper = Helper.find(sites, rules);
    long wallNs = lastNs > firstNs ? lastNs - firstNs : 0;
    List<CallRow> callRows =
        calls.entries().values().stream()
            .sorted(Comparator.comparingLong(CallRow::hostNs).reversed())
            .toList();
    return new Profile(
        complete,
        chronologies.size(),
        summaries,
        sites,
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
        omitted,
        Window.union(withoutTimeline),
        diagnosis.operations(),
        diagnosis.idleTimes(),
        diagnosis.findings(
            sites.stream().mapToLong(row -> row.totals().count()).sum(),
            callRows,
            wallNs,
            path -> helper == null ? null : helper.callerIn(path)),
        unmatchedApp(),
        List.copyOf(programs),
        window,
        wallNs,
        callRows,
        diagnosis.holders(),
        instances.entries().values().stream()
            .filter(row -> row.count() > 0 || !row.slowest().isEmpty())
            .sorted(Comparator.comparingLong(row -> -row.gpuNs()))
            .toList(),
        rules,
        helper);
  }

  private void finish(Predicate<RecordingAnalysis> isOver) {
    List<RecordingAnalysis> over = pausing.stream().filter(isOver).toList();
    pausing.removeAll(over);
    over.forEach(recording -> recording.finish(charges));
  }

  /**
   * Work whose records were lost goes by its call's name, and marks its line's first row of that
   * kind. A loss makes no row, as that would show a time of 0.
   */
  private void markPartialRows() {
    Map<SiteRow.Label, SiteRow> firstOfLine = new HashMap<>();
    rows.entries().forEach((label, row) -> firstOfLine.putIfAbsent(unnamed(label), row));
    missingByRow
        .entries()
        .forEach(
            (label, count) -> {
              SiteRow row = rows.entries().getOrDefault(label, firstOfLine.get(unnamed(label)));
              if (row != null) {
                row.addMissing(count.getAndSet(0));
              }
            });
  }

  private static SiteRow.Label unnamed(SiteRow.Label label) {
    return new SiteRow.Label(label.site(), label.kind(), "");
  }

  private List<String> unmatchedApp() {
    List<String> sites =
        rows.entries().keySet().stream().map(SiteRow.Label::site).filter(Objects::nonNull).toList();
    return appPrefixes.stream()
        .filter(
            prefix -> !sites.isEmpty() && sites.stream().noneMatch(site -> site.startsWith(prefix)))
        .toList();
  }

  private String nameOf(DeviceTotals totals) {
    List<DeviceTotals> namesakes =
        devices.values().stream()
            .filter(
                other ->
                    other.host.equals(totals.host)
                        && other.device.name().equals(totals.device.name()))
            .toList();
    return totals.device.name() + (namesakes.size() > 1 ? " #" + namesakes.indexOf(totals) : "");
  }

  static List<Group> summarize(Grouping grouping, Map<String, GroupTotals> members) {
    boolean peers = grouping.hasPeers();
    double limitNs =
        GroupTotals.stragglerLimitNs(
            members.values().stream().map(member -> member.totals).toList());
    return members.entrySet().stream()
        .map(
            entry ->
                entry
                    .getValue()
                    .summarize(
                        grouping == Grouping.RANGE
                            ? RangePaths.shown(entry.getKey())
                            : entry.getKey(),
                        peers && entry.getValue().totals.gpuNs() > limitNs))
        .sorted(Comparator.comparingLong(group -> -group.totals().gpuNs()))
        .toList();
  }

  static SiteRow.Label otherRow(SiteRow.Label label) {
    return new SiteRow.Label(OTHERS, label.kind(), OTHERS);
  }

  SiteRow row(SiteRow.Label label) {
    return rows.get(label);
  }

  GroupTotals group(Grouping grouping, String name) {
    return groups
        .computeIfAbsent(
            grouping,
            unused -> new CappedMap<>(MAX_GROUPS, key -> OTHERS, key -> new GroupTotals()))
        .get(name);
  }

  DeviceTotals device(ProcessInfo process, Device device) {
    return devices.computeIfAbsent(
        DeviceKey.of(process, device), key -> new DeviceTotals(device, key.host(), originNs));
  }

  void count(Loss loss) {
    missing.get(new Profile.Missing(loss.kind(), loss.reason(), 0)).addAndGet(loss.count());
  }

  void countMissing(SiteRow.Label label, long operations) {
    missingByRow.get(label).addAndGet(operations);
  }

  void countCalls(
      @Nullable String site, String call, @Nullable String error, long count, long hostNs) {
    calls.get(new CallRow.Label(site, call)).add(count, hostNs, error != null);
    if (error != null) {
      failures.get(new Profile.Failure(site, call, error, 0)).addAndGet(count);
    }
  }

  /** Takes a time of calls or work, on the common clock. */
  void span(long startNs, long endNs) {
    firstNs = Math.min(firstNs, startNs);
    lastNs = Math.max(lastNs, endNs);
  }

  void count(InstanceTotals totals) {
    instances.get(totals.range()).add(totals);
  }

  /** Takes it on the common clock. */
  void rank(RangeInstance instance) {
    instances.get(instance.range()).add(instance.shifted(-originNs));
  }

  void countOmitted(long operations) {
    omitted += operations;
  }

  void partEnded(RecordingAnalysis recording, boolean wasComplete) {
    pausing.add(recording);
    complete &= wasComplete;
  }
}
