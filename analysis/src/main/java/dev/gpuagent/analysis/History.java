package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.energy.DeviceEnergy;
import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Stretches;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.totals.Folding;
import dev.gpuagent.model.totals.TimeDetail;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the oldest parts of a recording in order, of which the first may be folded already, and
 * gives the events of one part with the same figures and no timeline.
 */
public final class History implements PartSink {
  private final ProcessInfo first;
  private final long maxBytes;
  private final long fitBytes;
  private final Tail tail;
  private final Folding folding;
  private final RecordingTotals totals;
  private final Map<Device, DeviceHistory> devices = new LinkedHashMap<>();
  private long endNs;
  private boolean complete = true;

  /** What a device drew, and what its next fit starts from. */
  private final class DeviceHistory {
    final DeviceTotals sums;
    final Stretches drawn = new Stretches();
    final TimeDetail time = new TimeDetail(maxBytes / 16, tail::earliestNs);
    long storedUntilNs = first.startNs();
    @Nullable SensorInfo sensor;
    @Nullable SensorSample powerLimit;

    DeviceHistory(Device device) {
      sums =
          new DeviceTotals(
              device,
              first.host(),
              first.startNs(),
              () -> new EnergyAttribution<>(fitBytes, DeviceTotals.Work::load, this::addDrawn),
              (startNs, untilNs, busyNs) -> totals.table.addBusy(device, startNs, untilNs, busyNs));
    }

    void addDrawn(Stretch tick) {
      if (time.add(drawn, tick.startNs(), tick.endNs(), tick.busyNs())) {
        time.coarsen(List.of(drawn));
      }
    }
  }

  private final EventVisitor sensors =
      new EventVisitor() {
        @Override
        public void on(SensorInfo info) {
          device(info.device()).sensor = info;
        }

        @Override
        public void on(SensorSample sample) {
          DeviceHistory device = device(sample.device());
          if (sample.quantity() == Quantity.POWER_LIMIT
              && (device.powerLimit == null || sample.value() > device.powerLimit.value())) {
            device.powerLimit = sample;
          }
        }

        @Override
        public void on(StoredEnergy stored) {
          stored.drawn().forEach(device(stored.device())::addDrawn);
          device(stored.device()).storedUntilNs = stored.untilNs();
        }
      };

  /**
   * Its table takes about {@code maxBytes} of heap at most, and the energy fit of a device {@code
   * fitBytes}.
   */
  public History(ProcessInfo first, long maxBytes, long fitBytes) {
    this.fitBytes = fitBytes;
    this.first = first;
    this.maxBytes = maxBytes;
    endNs = first.foldedUntilNs();
    tail = new Tail(endNs);
    folding =
        new Folding(
            maxBytes / 4 * 3,
            Distribution.BITS,
            () -> devices.values().forEach(device -> device.sums.refold()));
    totals =
        new RecordingTotals(
            first,
            first.rules(),
            0,
            folding,
            new TimeDetail(maxBytes / 8, tail::earliestNs),
            device -> device(device).sums);
  }

  @Override
  public void accept(Event event) {
    endNs = Math.max(endNs, event.latestNs());
    totals.accept(event);
    sensors.accept(event);
  }

  /** Ends one part. The next may follow. */
  @Override
  public void end(boolean whole) {
    complete &= whole;
    totals.endPart();
  }

  public boolean isComplete() {
    return complete;
  }

  public ProcessInfo header(int lastPart) {
    return first.foldedThrough(lastPart, endNs);
  }

  /** Call it once, after the last part. */
  public void emitTotals(EventSink sink) {
    folding.settle();
    devices.keySet().forEach(device -> sink.accept(new DeviceFound(device)));
    devices.values().forEach(device -> emitEnergy(device, sink));
    if (totals.firstNs <= totals.lastNs) {
      sink.accept(
          new TimelineGap(
              totals.firstNs,
              totals.lastNs,
              totals.table.operations().stream().mapToLong(sums -> sums.count).sum()));
    }
    totals.shareOut(
        (sums, share) ->
            sums.stored =
                share == null
                    ? null
                    : new OperationTotals.Energy(share.joules(), share.errorJoules()));
    totals.table.drain(sink);
  }

  /**
   * What the next fit starts from, so that no tick is lost or counts twice. It follows the totals.
   */
  public void emitReadings(EventSink sink) {
    devices.forEach(
        (device, history) -> {
          Stream.of(history.sensor, history.powerLimit)
              .filter(Objects::nonNull)
              .forEach(sink::accept);
          requireNonNull(history.sums.fit).waitingReadings(device).forEach(sink::accept);
        });
  }

  /** Shares out the energy but for that of the tail. */
  private void emitEnergy(DeviceHistory device, EventSink sink) {
    long untilNs = tail.fitUntilNs(device.storedUntilNs, endNs);
    EnergyAttribution<DeviceTotals.Work> fit = device.sums.fit();
    DeviceEnergy<DeviceTotals.Work> energy = fit.finishEarly(untilNs);
    device.sums.take(energy);
    sink.accept(
        new StoredEnergy(
            device.sums.device,
            Math.max(device.storedUntilNs, fit.settledNs(untilNs)),
            requireNonNullElse(energy.source(), ""),
            device.drawn.toList(),
            energy.idleJoules(),
            energy.otherJoules(),
            energy.errorJoules(),
            energy.measuredNs(),
            fit.gapNs(),
            energy.warnings()));
  }

  private DeviceHistory device(Device device) {
    return devices.computeIfAbsent(device, DeviceHistory::new);
  }
}
