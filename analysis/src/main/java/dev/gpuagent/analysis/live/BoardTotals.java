package dev.gpuagent.analysis.live;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.energy.DevicePower;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.Stretch;
import org.jspecify.annotations.Nullable;

/** The counters and the latest readings of one device. */
final class BoardTotals {
  final Device device;
  final RecentPower recent = new RecentPower();

  /** When the readings of power began. */
  long sensedFromNs = Long.MAX_VALUE;

  private final DevicePower power = new DevicePower(0);
  private long busyNs;
  private @Nullable MemoryLevel level;
  private boolean sensorless;
  private double shownJoules;

  BoardTotals(Device device) {
    this.device = device;
  }

  void add(DeviceBusy busy) {
    busyNs += busy.stretches().stream().mapToLong(Stretch::busyNs).sum();
  }

  void add(MemoryLevel next) {
    level = level == null || next.timeNs() >= level.timeNs() ? next : level;
  }

  void add(SensorInfo info) {
    sensorless = info.absentBecause() != null;
    power.add(info);
    recent.info = info;
  }

  void add(SensorSample sample) {
    power.add(sample);
    if (PowerIntegrator.SOURCES.contains(sample.quantity())) {
      sensedFromNs = Math.min(sensedFromNs, sample.timeNs());
    }
  }

  /** Takes the fit's total, which fills in what a sensor does not see. */
  void settle(double joules) {
    shownJoules = Math.max(shownJoules, joules);
  }

  boolean mayBeSensed() {
    return !sensorless;
  }

  boolean isSensed() {
    return power.joules() != null;
  }

  Snapshot.Board board() {
    settle(requireNonNullElse(power.joules(), 0.0));
    Double used = power.latest(Quantity.MEMORY_USED);
    Double utilization = power.latest(Quantity.UTILIZATION);
    return new Snapshot.Board(
        device,
        busyNs,
        isSensed() ? shownJoules : null,
        power.watts(),
        level == null ? null : level.bytes(),
        used == null ? null : used.longValue(),
        utilization == null ? null : utilization / 100);
  }
}
