package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.analysis.energy.EnergyShare;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.Leaks;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.totals.Folding;
import dev.gpuagent.model.totals.OperationSums;
import dev.gpuagent.model.totals.TimeDetail;
import dev.gpuagent.model.totals.TotalsTable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One recording's table of totals, and its part in the busy time and the energy of its devices. */
final class RecordingTotals implements EventVisitor, TotalsTable.Listener {
  /** Finds a device among those of all recordings. */
  interface Shared {
    DeviceTotals of(Device device);
  }

  final TotalsTable table;
  final SiteRules rules;

  /** Puts its times on the common clock, as the next two are. */
  final long shiftNs;

  // From the first call to the last call or operation.
  long firstNs = Long.MAX_VALUE;
  long lastNs = Long.MIN_VALUE;

  /** The operations that are not on the timeline. */
  long withoutTimeline;

  ProcessInfo process;

  /** Hears of totals, under the key that they count under. */
  BiConsumer<Key, OperationTotals> observer = (key, totals) -> {};

  /** Those by which its memory was added up by line. */
  SiteRules memoryRules;

  final Shared shared;
  private @Nullable List<Finding> leaks;

  private final Map<Device, DeviceTotals> devices = new LinkedHashMap<>();

  /** In a folded part, until when each device's energy is stored. */
  private final Map<Device, Long> storedUntilNs = new HashMap<>();

  RecordingTotals(
      ProcessInfo process,
      SiteRules rules,
      long shiftNs,
      Folding folding,
      @Nullable TimeDetail time,
      Shared shared) {
    this.process = process;
    this.rules = rules;
    memoryRules = process.rules();
    this.shiftNs = shiftNs;
    this.shared = shared;
    table = new TotalsTable(folding, rules, true, time, this);
  }

  @Override
  public void accept(Event event) {
    table.accept(event);
    event.visit(this);
  }

  @Override
  public void on(Call call) {
    if (!call.sequel()) {
      span(call.startNs(), call.endNs());
    }
  }

  @Override
  public void on(TimelineGap gap) {
    withoutTimeline += gap.operations();
    span(gap.startNs(), gap.endNs());
  }

  /** Fixes the order of devices, but does not hold up the energy of one that is never used here. */
  @Override
  public void on(DeviceFound found) {
    shared.of(found.device());
  }

  @Override
  public void on(DeviceBusy busy) {
    busy.stretches()
        .forEach(
            stretch ->
                device(busy.device()).busy(stretch.shifted(shiftNs), storedUntilNs(busy.device())));
  }

  @Override
  public void on(StoredEnergy stored) {
    storedUntilNs.put(stored.device(), stored.untilNs() + shiftNs);
    device(stored.device()).add(stored.on(stored.device(), shiftNs));
  }

  @Override
  public void on(SensorSample sample) {
    device(sample.device()).add(this, sample.on(sample.device(), shiftNs));
  }

  @Override
  public void on(SensorInfo info) {
    device(info.device()).add(this, info.on(info.device(), shiftNs));
  }

  @Override
  public void operation(Key key, long startNs, long endNs) {
    Stretch work = Stretch.solid(startNs + shiftNs, endNs + shiftNs);
    DeviceTotals device = device(key.device());
    device.fit().work(new DeviceTotals.Work(this, key), work);
    device.fit().timed(1);
    device.busy(work, Long.MIN_VALUE);
    span(startNs, endNs);
  }

  @Override
  public void totals(Key key, OperationTotals more) {
    EnergyAttribution<DeviceTotals.Work> fit = device(key.device()).fit();
    DeviceTotals.Work work = new DeviceTotals.Work(this, key);
    OperationTotals.Energy stored = more.energy();
    if (stored != null) {
      fit.stored(work, stored);
    }
    for (Stretch stretch : more.busy()) {
      fit.work(work, stretch.shifted(shiftNs).between(storedUntilNs(key.device()), Long.MAX_VALUE));
      span(stretch.startNs(), stretch.endNs());
    }
    fit.timed(more.count());
    observer.accept(key, more);
  }

  /** Takes work from before the time that is reported on, which the first readings may hold. */
  void addEarlier(Device device, Stretch work) {
    if (work.startNs() + shiftNs >= storedUntilNs(device)) {
      device(device).fit().foreign(work.shifted(shiftNs));
    }
  }

  /** Its wall time, if most of its operations are not on the timeline. */
  long unseenNs() {
    long operations = table.operations().stream().mapToLong(sums -> sums.count).sum();
    return 2 * withoutTimeline > operations ? lastNs - firstNs : 0;
  }

  void span(long startNs, long endNs) {
    firstNs = Math.min(firstNs, startNs + shiftNs);
    lastNs = Math.max(lastNs, endNs + shiftNs);
  }

  /** Lets another process speak for the sensors. */
  void endPart() {
    storedUntilNs.clear();
    devices.values().forEach(device -> device.sensor.leave(this));
  }

  /** No part follows. */
  void finish() {
    // A loss names no device.
    long missing = table.losses().mapToLong(Event::operationCount).sum();
    devices.values().forEach(device -> device.leave(missing));
    leaks = leaks();
    table.holdings().compact();
  }

  List<Finding> leaks() {
    return leaks != null
        ? leaks
        : Leaks.in(table.holdings(), table.failures(), rules, this::freeBytes);
  }

  private @Nullable Long freeBytes(Device device, boolean atItsPeak) {
    MemoryLevel level =
        atItsPeak
            ? table.peaks().stream()
                .filter(peak -> peak.device().equals(device))
                .findAny()
                .orElse(null)
            : table.level(device);
    if (level == null || device.memoryBytes() == 0) {
      return null;
    }
    double used = requireNonNullElse(shared.of(device).power.latest(Quantity.MEMORY_USED), 0.0);
    return Math.max(0, device.memoryBytes() - Math.max(level.bytes(), (long) used));
  }

  /**
   * Gives each row its energy, if it has any. Threads share a key's by time: a fit for each would
   * have little to go by.
   */
  void shareOut(BiConsumer<OperationSums, @Nullable EnergyShare> action) {
    Map<Key, Long> keyNs = new HashMap<>();
    table.operations().forEach(sums -> keyNs.merge(sums.row.key(), sums.gpuNs, Long::sum));
    for (OperationSums sums : table.operations()) {
      Key key = sums.row.key();
      EnergyShare share = device(key.device()).shares.get(new DeviceTotals.Work(this, key));
      long allNs = requireNonNull(keyNs.get(key));
      action.accept(
          sums,
          share == null || allNs == 0
              ? null
              : allNs == sums.gpuNs ? share : share.times((double) sums.gpuNs / (double) allNs));
    }
  }

  DeviceTotals device(Device device) {
    return devices.computeIfAbsent(device, unused -> shared.of(device).join());
  }

  private long storedUntilNs(Device device) {
    return storedUntilNs.getOrDefault(device, Long.MIN_VALUE);
  }
}
