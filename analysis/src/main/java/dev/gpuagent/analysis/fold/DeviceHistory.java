package dev.gpuagent.analysis.fold;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.energy.DeviceEnergy;
import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.analysis.energy.EnergyShare;
import dev.gpuagent.model.BusyTime;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Stretches;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One device's busy time, memory and energy in the parts that are folded. */
final class DeviceHistory {
  private final Device device;
  private final TimeDetail time;
  private final Stretches busy;
  private final Stretches drawn;
  private final BusyTime union = new BusyTime(this::gain);
  private final EnergyAttribution<OperationSums> attribution;
  private @Nullable MemoryLevel peak;
  private @Nullable MemoryLevel level;
  private @Nullable SensorInfo sensor;
  private @Nullable SensorSample powerLimit;
  private long storedUntilNs;

  /** While a folded part is read, the energy of its work before this time is known. */
  private long fitFromNs = Long.MIN_VALUE;

  DeviceHistory(Device device, TimeDetail time, long startNs) {
    storedUntilNs = startNs;
    this.device = device;
    this.time = time;
    busy = time.create();
    drawn = time.create();
    attribution = new EnergyAttribution<>(16 << 20, key -> key.load, tick -> time.add(drawn, tick));
  }

  void work(OperationSums key, Stretch work) {
    attribution.work(key, work.between(fitFromNs, Long.MAX_VALUE));
  }

  void busy(Stretch stretch) {
    if (stretch.isSolid()) {
      union.add(stretch.startNs(), stretch.endNs());
    } else {
      gain(stretch.startNs(), stretch.endNs(), stretch.busyNs());
    }
  }

  void add(MemoryLevel next) {
    peak = peak == null || next.bytes() > peak.bytes() ? next : peak;
    level = level == null || next.timeNs() >= level.timeNs() ? next : level;
  }

  void add(SensorInfo info) {
    attribution.sensor(info);
    sensor = info;
  }

  void add(SensorSample sample) {
    attribution.sample(sample);
    if (sample.quantity() == Quantity.POWER_LIMIT
        && (powerLimit == null || sample.value() > powerLimit.value())) {
      powerLimit = sample;
    }
  }

  void add(StoredEnergy stored) {
    attribution.stored(stored);
    stored.drawn().forEach(stretch -> time.add(drawn, stretch));
    storedUntilNs = fitFromNs = stored.untilNs();
  }

  void add(OperationSums key, OperationTotals.Energy stored) {
    attribution.stored(key, stored);
  }

  void partEnded() {
    fitFromNs = Long.MIN_VALUE;
  }

  /** Shares out the energy but for that of the tail. Call it once. */
  Map<OperationSums, EnergyShare> emitEnergy(Tail tail, long endNs, EventSink sink) {
    long untilNs = tail.fitUntilNs(storedUntilNs, endNs);
    DeviceEnergy<OperationSums> energy = attribution.finishEarly(untilNs);
    if (attribution.failure() != null) {
      sink.accept(new SensorInfo(device, endNs, 0, 0, attribution.failure()));
      return Map.of();
    }
    sink.accept(
        new StoredEnergy(
            device,
            Math.max(storedUntilNs, attribution.settledNs(untilNs)),
            requireNonNullElse(energy.source(), ""),
            drawn.toList(),
            energy.idleJoules(),
            energy.otherJoules(),
            energy.errorJoules(),
            energy.measuredNs(),
            energy.warnings()));
    return energy.shares();
  }

  void emitTotals(EventSink sink) {
    sink.accept(new DeviceBusy(device, busy.toList()));
    Stream.of(peak, level).filter(Objects::nonNull).distinct().forEach(sink::accept);
  }

  /** What the next fit starts from, so that no tick is lost or counts twice. */
  void emitReadings(EventSink sink) {
    if (attribution.failure() == null) {
      Stream.of(sensor, powerLimit).filter(Objects::nonNull).forEach(sink::accept);
      attribution.waitingReadings(device).forEach(sink::accept);
    }
  }

  private void gain(long startNs, long endNs, long gainNs) {
    Stretch gain = new Stretch(startNs, endNs, gainNs);
    time.add(busy, gain);
    attribution.busy(gain.between(fitFromNs, Long.MAX_VALUE));
  }
}
