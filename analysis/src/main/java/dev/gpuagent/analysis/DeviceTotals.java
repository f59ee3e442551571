package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.energy.DeviceEnergy;
import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.analysis.energy.Settled;
import dev.gpuagent.model.BusyTime;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SharedSensor;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimeBins;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The running totals of one physical device, however many processes use it. */
final class DeviceTotals {
  final Device device;
  final String host;
  final GroupTotals group = new GroupTotals();

  private final SharedSensor sensor = new SharedSensor();
  private final TimeBins busyBins;
  private final PowerCurve power;
  private final Set<String> energyNotes = new LinkedHashSet<>();
  private DeviceSummary.@Nullable Energy energy;
  private @Nullable EnergyAttribution<KeyTotals> attribution;
  private BusyTime busy = new BusyTime(this::gain);
  private long busyNs;
  private long fitFromNs;
  private int users;
  private @Nullable Long peakBytes;
  private long lastNs = Long.MIN_VALUE;

  DeviceTotals(Device device, String host, long originNs) {
    this.device = device;
    this.host = host;
    busyBins = new TimeBins(originNs, PowerCurve.BINS);
    power = new PowerCurve(originNs);
  }

  void join() {
    users++;
  }

  /** The energy of work before {@code storedUntilNs} is stored, as for {@link #busy}. */
  void add(KeyTotals key, Stretch work, long storedUntilNs) {
    lastNs = Math.max(lastNs, work.endNs());
    attribution().work(key, work.between(storedUntilNs, Long.MAX_VALUE));
  }

  void add(StoredEnergy stored) {
    attribution().stored(stored);
    power.add(stored);
  }

  void add(KeyTotals key, OperationTotals.Energy stored) {
    attribution().stored(key, stored);
  }

  /**
   * Totals tell no more of short operations than their sum: other processes are taken to run in
   * between.
   */
  void busy(Stretch stretch, long storedUntilNs) {
    fitFromNs = storedUntilNs;
    if (stretch.isSolid()) {
      busy.add(stretch.startNs(), stretch.endNs());
    } else {
      gain(stretch.startNs(), stretch.endNs(), stretch.busyNs());
    }
  }

  /** Takes work from before the time that is reported on. */
  void addEarlier(Stretch work) {
    attribution().foreign(work);
  }

  void hold(long bytes) {
    peakBytes = peakBytes == null ? bytes : Math.max(peakBytes, bytes);
  }

  void countOperations(long count) {
    attribution().timed(count);
  }

  void add(Object recording, SensorInfo info) {
    if (sensor.admits(recording, info)) {
      attribution().sensor(info);
    }
  }

  void add(Object recording, SensorSample sample) {
    if (sensor.admits(recording, sample)) {
      attribution().sample(sample);
      power.add(sample);
    }
  }

  void addMissing(long operations) {
    if (attribution != null) {
      attribution.missing(operations);
    }
  }

  /** Lets another process speak for the sensor. */
  void fallSilent(Object recording) {
    sensor.leave(recording);
  }

  /** Shares out the energy once the last recording that uses the device is finished. */
  void leave(Consumer<EnergyCharge> charges) {
    if (--users > 0 || attribution == null) {
      return;
    }
    DeviceEnergy<KeyTotals> result = attribution.finish();
    attribution = null;
    if (result.absentBecause() != null) {
      energyNotes.add(result.absentBecause());
      return;
    }
    energyNotes.addAll(result.warnings());
    if (device.isCpu()) {
      energyNotes.add(
          "a CPU's energy is that of its whole packages, with the JVM's own threads and other programs");
    }
    DeviceSummary.Energy settled =
        new DeviceSummary.Energy(
            requireNonNullElse(result.source(), ""),
            result.totalJoules(),
            result.idleJoules(),
            result.otherJoules(),
            result.errorJoules(),
            result.measuredNs(),
            power.limitWatts());
    energy = energy == null ? settled : energy.plus(settled);
    result
        .shares()
        .forEach(
            (key, share) -> {
              key.add(share);
              charges.accept(
                  new EnergyCharge(key.recording, key.key, share.joules(), share.errorJoules()));
            });
  }

  /** Frees the memory that waits for late operations, unless a recording still uses the device. */
  void compact() {
    if (users == 0) {
      busy = new BusyTime(this::gain);
    }
  }

  void settledEnergy(Settled<Key> out) {
    if (attribution != null) {
      attribution.settled((key, joules, seconds) -> out.accept(key.key, joules, seconds));
    }
  }

  DeviceSummary summarize(String name) {
    long spanNs = group.totals.spanNs();

    long endNs = power.latestNs(lastNs);
    Stream.of(busyBins, power.joules, power.coveredNs).forEach(bins -> bins.cover(endNs));
    long widthNs = busyBins.widthNs();
    List<DeviceSummary.Point> points =
        IntStream.rangeClosed(0, busyBins.binOf(endNs))
            .mapToObj(
                bin ->
                    new DeviceSummary.Point(
                        bin * widthNs, Math.min(1, busyBins.sum(bin) / widthNs), power.watts(bin)))
            .toList();
    List<String> notes =
        attribution == null ? List.copyOf(energyNotes) : List.of(attribution.whyUnfinished());
    return new DeviceSummary(
        name, host, device, Math.min(spanNs, busyNs), spanNs, peakBytes, energy, notes, points);
  }

  private void gain(long startNs, long endNs, long gainNs) {
    Stretch gain = new Stretch(startNs, endNs, gainNs);
    busyNs += gainNs;
    busyBins.spread(startNs, endNs, gain.density());
    attribution().busy(gain.between(fitFromNs, Long.MAX_VALUE));
  }

  private EnergyAttribution<KeyTotals> attribution() {
    if (attribution == null) {
      attribution = new EnergyAttribution<>(16 << 20, key -> key.load);
    }
    return attribution;
  }
}
