package dev.gpuagent.analysis;

import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.analysis.findings.Chronology;
import dev.gpuagent.analysis.findings.Diagnosis;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.Shortage;
import dev.gpuagent.model.CommonClock;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceKey;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.totals.Detail;
import dev.gpuagent.model.totals.Folding;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Adds up any number of parts, which may be open side by side, in bounded memory. */
public final class Analysis {
  /** What a command takes, where its heap allows: some 100,000 keys. */
  private static final long COMMAND_BYTES = 128L << 20;

  final Map<DeviceKey, DeviceTotals> devices = new LinkedHashMap<>();
  private final SiteRules overrides;
  private final Window window;
  private final long fitBytes;
  private final Folding folding;
  private final Diagnosis diagnosis;
  private final CommonClock clock = new CommonClock();
  private final List<RecordingAnalysis> recordings = new ArrayList<>();

  /**
   * Those whose latest part has ended. Their energy waits, as a fit must not end where a file does.
   */
  private final List<RecordingAnalysis> pausing = new ArrayList<>();

  private final Map<Long, Chronology> chronologies = new HashMap<>();
  private final List<Window> withoutTimeline = new ArrayList<>();
  private String latestHost = "";
  private long originNs;
  private boolean whole = true;

  /** Each list of {@code overrides} that is not empty replaces the one that was recorded. */
  public Analysis(SiteRules overrides) {
    this(overrides, Window.ALL);
  }

  public Analysis(SiteRules overrides, Window window) {
    this(
        overrides,
        window,
        Math.min(COMMAND_BYTES, Runtime.getRuntime().maxMemory() / 4),
        Histogram.MOST_BITS,
        new Diagnosis());
  }

  /** For a recording's own process, in which it takes about so much heap. */
  public Analysis(long totalsBytes, long findingsBytes) {
    this(
        SiteRules.DEFAULT,
        Window.ALL,
        totalsBytes,
        Distribution.BITS,
        new Diagnosis(findingsBytes));
    folding.frugal();
  }

  private Analysis(
      SiteRules overrides, Window window, long maxBytes, int bits, Diagnosis diagnosis) {
    this.overrides = overrides;
    this.window = window;
    this.diagnosis = diagnosis;
    // The last eighth is for what the fit keeps of each key.
    fitBytes = maxBytes / 8 * 3;
    folding = new Folding(maxBytes / 2, bits, () -> devices.values().forEach(DeviceTotals::refold));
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
    SiteRules rules = overrides.or(process.rules());
    RecordingAnalysis recording =
        new RecordingAnalysis(
            this,
            new RecordingTotals(
                process, rules, shiftNs, folding, null, device -> device(process, device)),
            chronologies.computeIfAbsent(
                process.key(), key -> diagnosis.newChronology(rules, shiftNs - originNs)),
            window.isAll() ? null : new Clipper(window, originNs - shiftNs));
    recordings.add(recording);
    return recording;
  }

  /**
   * Shares out the energy that is left, and gives each key's. Call it once every part has ended, as
   * the next.
   */
  public List<EnergyCharge> charges() {
    finish(recording -> true);
    return devices.values().stream()
        .flatMap(device -> device.shares.entrySet().stream())
        .map(
            each ->
                new EnergyCharge(
                    each.getKey().recording().process.key(),
                    each.getKey().key(),
                    each.getValue().joules(),
                    each.getValue().errorJoules()))
        .toList();
  }

  public Profile result() {
    finish(recording -> true);
    return soFar();
  }

  /** All but what only the end brings: the energy, and the findings on the latest events. */
  public Profile soFar() {
    folding.settle();
    List<RecordingTotals> all = recordings.stream().map(recording -> recording.totals).toList();
    Map<DeviceTotals, String> names = deviceNames();
    Rows rows = new Rows(all, names, originNs);
    List<SiteRow> sites = rows.sites();
    ShortNames kernels = new ShortNames(sites.stream().map(row -> row.label().name()));
    List<CallRow> calls = rows.calls();
    List<Profile.Missing> missing = rows.missing();
    if (missing.stream().anyMatch(each -> each.reason().startsWith(Loss.UNSEEN_WORK))) {
      diagnosis.noteUnseenWork();
    }
    SiteRules rules =
        new SiteRules(
            all.stream().flatMap(each -> each.rules.app().stream()).distinct().toList(),
            all.stream().flatMap(each -> each.rules.skip().stream()).distinct().toList());
    Helper helper = Helper.find(sites, rules);
    long firstNs = all.stream().mapToLong(each -> each.firstNs).min().orElse(0);
    long lastNs = all.stream().mapToLong(each -> each.lastNs).max().orElse(0);
    long wallNs = lastNs > firstNs ? lastNs - firstNs : 0;
    Memory memory = MemoryRows.of(all, names, window);
    List<Finding> findings = memoryFindings(all, memory);
    findings.addAll(
        diagnosis.findings(
            sites.stream().mapToLong(row -> row.totals().count()).sum(),
            calls,
            wallNs,
            path -> helper == null ? null : helper.callerIn(path),
            kernels::ofAny));
    return new Profile(
        whole && missing.stream().allMatch(each -> each.kind() == Loss.Kind.UNRECORDED),
        chronologies.size(),
        rows.devices(names, kernels),
        sites,
        kernels,
        rows.folded.stream().map(Detail::label).toList(),
        missing,
        rows.failures(),
        all.stream().mapToLong(each -> each.withoutTimeline).sum(),
        Window.union(withoutTimeline),
        diagnosis.operations(),
        all.stream().mapToLong(RecordingTotals::unseenNs).sum(),
        diagnosis.idleTimes(),
        findings.stream().sorted(Finding.BY_RANK).toList(),
        unmatched(rules.app(), sites),
        all.stream().map(each -> each.process.name()).distinct().toList(),
        window,
        recordings.stream().anyMatch(each -> each.clipper != null && each.clipper.isEstimated()),
        wallNs,
        calls,
        memory,
        rows.instances(),
        rules,
        helper);
  }

  void partEnded(RecordingAnalysis recording, boolean wasWhole) {
    pausing.add(recording);
    whole &= wasWhole;
  }

  private void finish(Predicate<RecordingAnalysis> isOver) {
    List<RecordingAnalysis> over = pausing.stream().filter(isOver).toList();
    pausing.removeAll(over);
    if (!over.isEmpty()) {
      folding.settle();
    }
    over.forEach(RecordingAnalysis::finish);
  }

  private DeviceTotals device(ProcessInfo process, Device device) {
    return devices.computeIfAbsent(
        DeviceKey.of(process, device),
        key ->
            new DeviceTotals(
                device,
                key.host(),
                originNs,
                () -> newFit(key.host()),
                (startNs, endNs, busyNs) -> {}));
  }

  /** The devices of a host run side by side, and so share the room. */
  private EnergyAttribution<DeviceTotals.Work> newFit(String host) {
    long sharers = devices.values().stream().filter(device -> device.host.equals(host)).count();
    return new EnergyAttribution<>(fitBytes / sharers, DeviceTotals.Work::load);
  }

  /** In the order in which they were found. */
  private Map<DeviceTotals, String> deviceNames() {
    Map<DeviceTotals, String> names = new LinkedHashMap<>();
    for (DeviceTotals totals : devices.values()) {
      List<DeviceTotals> namesakes =
          devices.values().stream()
              .filter(
                  other ->
                      other.host.equals(totals.host)
                          && other.device.name().equals(totals.device.name()))
              .toList();
      names.put(
          totals,
          totals.device.name() + (namesakes.size() > 1 ? " #" + namesakes.indexOf(totals) : ""));
    }
    return names;
  }

  /** Each line has one of a rule, however many processes and devices it fits. */
  private static List<Finding> memoryFindings(List<RecordingTotals> all, Memory memory) {
    Map<List<?>, Finding> byLine = new LinkedHashMap<>();
    Stream.concat(
            memory.failures().stream().map(each -> Shortage.of(each.event(), each.rules())),
            all.stream().flatMap(each -> each.leaks().stream()))
        .sorted(Finding.BY_RANK)
        .forEach(each -> byLine.putIfAbsent(Arrays.asList(each.rule(), each.site()), each));
    return new ArrayList<>(byLine.values());
  }

  private static List<String> unmatched(List<String> prefixes, List<SiteRow> rows) {
    List<String> sites =
        rows.stream().map(row -> row.label().site()).filter(Objects::nonNull).toList();
    return prefixes.stream()
        .filter(
            prefix -> !sites.isEmpty() && sites.stream().noneMatch(site -> site.startsWith(prefix)))
        .toList();
  }
}
