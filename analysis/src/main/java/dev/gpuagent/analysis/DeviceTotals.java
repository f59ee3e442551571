package dev.gpuagent.analysis;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.energy.DeviceEnergy;
import dev.gpuagent.analysis.energy.DevicePower;
import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.analysis.energy.EnergyShare;
import dev.gpuagent.model.BusyTime;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SharedSensor;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimeBins;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The busy time and the energy of one physical device, however many processes use it. */
final class DeviceTotals {
  /** What energy is charged to. */
  record Work(RecordingTotals recording, Key key) {
    Work folded() {
      return new Work(recording, recording.table.fold(key));
    }

    String load() {
      return EnergyAttribution.load(key.kind(), key.name());
    }
  }

  final Device device;
  final String host;
  final SharedSensor sensor = new SharedSensor();
  final DevicePower power;

  /** Of the fits that are finished. */
  Map<Work, EnergyShare> shares = new HashMap<>();

  /** The fit under way, or the one that was finished last. */
  @Nullable EnergyAttribution<Work> fit;

  DeviceSummary.@Nullable Energy energy;
  long busyNs;

  private final Supplier<EnergyAttribution<Work>> fits;
  private final BusyTime.Gains gains;
  private final TimeBins busyBins;
  private final Set<String> energyNotes = new LinkedHashSet<>();
  private BusyTime busy = new BusyTime(this::gain);
  private long fitFromNs;
  private long lastNs = Long.MIN_VALUE;
  private int users;
  private boolean fitting;

  /** Tells {@code gains} of the time in which the device was not known to be busy before. */
  DeviceTotals(
      Device device,
      String host,
      long originNs,
      Supplier<EnergyAttribution<Work>> fits,
      BusyTime.Gains gains) {
    this.device = device;
    this.host = host;
    this.fits = fits;
    this.gains = gains;
    busyBins = new TimeBins(originNs, DevicePower.BINS);
    power = new DevicePower(originNs);
  }

  DeviceTotals join() {
    users++;
    return this;
  }

  EnergyAttribution<Work> fit() {
    if (fit == null || !fitting) {
      fit = fits.get();
      fitting = true;
    }
    return fit;
  }

  /**
   * Totals tell no more of short operations than their sum: other processes are taken to run in
   * between. The energy of the work before {@code storedUntilNs} is known already.
   */
  void busy(Stretch stretch, long storedUntilNs) {
    fitFromNs = storedUntilNs;
    if (stretch.isSolid()) {
      busy.add(stretch.startNs(), stretch.endNs());
    } else {
      gain(stretch.startNs(), stretch.endNs(), stretch.busyNs());
    }
  }

  void add(StoredEnergy stored) {
    fit().stored(stored);
    power.add(stored);
  }

  void add(Object recording, SensorInfo info) {
    if (sensor.admits(recording, info)) {
      fit().sensor(info);
      power.add(info);
    }
  }

  void add(Object recording, SensorSample sample) {
    if (sensor.admits(recording, sample)) {
      fit().sample(sample);
      power.add(sample);
    }
  }

  /** Follows the tables, some of whose keys have become one. */
  void refold() {
    if (fit != null) {
      fit.rekey(Work::folded);
    }
    Map<Work, EnergyShare> folded = new HashMap<>();
    shares.forEach((work, share) -> folded.merge(work.folded(), share, EnergyShare::plus));
    shares = folded;
  }

  /** Shares out the energy once the last recording that uses the device is finished. */
  void leave(long untimedOperations) {
    fit().missing(untimedOperations);
    if (--users == 0) {
      take(fit().finish());
    }
  }

  void take(DeviceEnergy<Work> result) {
    fitting = false;
    if (result.absentBecause() != null) {
      energyNotes.add(result.absentBecause());
      return;
    }
    energyNotes.addAll(result.warnings());
    if (device.isCpu()) {
      energyNotes.add(
          "a CPU's energy is that of its whole packages, with the JVM's own threads and other programs");
    }
    DeviceSummary.Energy more =
        new DeviceSummary.Energy(
            requireNonNullElse(result.source(), ""),
            result.totalJoules(),
            result.idleJoules(),
            result.otherJoules(),
            result.errorJoules(),
            result.measuredNs(),
            power.limitWatts());
    energy = energy == null ? more : energy.plus(more);
    result.shares().forEach((work, share) -> shares.merge(work, share, EnergyShare::plus));
  }

  /** Frees the memory that waits for late operations, unless a recording still uses the device. */
  void compact() {
    if (users == 0) {
      busy = new BusyTime(this::gain);
      fit = null;
    }
  }

  DeviceSummary summarize(String name, long spanNs, @Nullable Long peakBytes, ShortNames kernels) {
    long endNs = power.latestNs(lastNs);
    busyBins.cover(endNs);
    power.cover(endNs);
    long widthNs = busyBins.widthNs();
    List<DeviceSummary.Point> points =
        IntStream.rangeClosed(0, busyBins.binOf(endNs))
            .mapToObj(
                bin ->
                    new DeviceSummary.Point(
                        bin * widthNs, Math.min(1, busyBins.sum(bin) / widthNs), power.watts(bin)))
            .toList();
    List<String> notes =
        fitting
            ? List.of(fit().whyUnfinished())
            : energyNotes.stream().map(kernels::within).toList();
    return new DeviceSummary(
        name, host, device, Math.min(spanNs, busyNs), spanNs, peakBytes, energy, notes, points);
  }

  private void gain(long startNs, long endNs, long gainNs) {
    Stretch gain = new Stretch(startNs, endNs, gainNs);
    busyNs += gainNs;
    lastNs = Math.max(lastNs, endNs);
    busyBins.spread(startNs, endNs, gain.density());
    gains.add(startNs, endNs, gainNs);
    fit().busy(gain.between(fitFromNs, Long.MAX_VALUE));
  }
}
