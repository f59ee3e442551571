package dev.gpuagent.trace.analysis;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.trace.energy.DeviceEnergy;
import dev.gpuagent.trace.energy.EnergyAttribution;
import dev.gpuagent.trace.energy.EnergyShare;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.SensorInfo;
import dev.gpuagent.trace.model.SensorSample;
import dev.gpuagent.trace.model.SharedSensor;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The running totals of one physical device, however many processes use it. */
final class DeviceBook {
  final Device device;
  final String host;
  final GroupBook group = new GroupBook();

  private final SharedSensor sensor = new SharedSensor();
  private final BusyTime busy;
  private final PowerCurve power;
  private final Set<String> energyNotes = new LinkedHashSet<>();
  private DeviceSummary.@Nullable Energy energy;
  private @Nullable EnergyAttribution<Account> attribution;
  private boolean sensorless;
  private int openParts;
  private long lastNs = Long.MIN_VALUE;

  DeviceBook(Device device, String host, long originNs) {
    this.device = device;
    this.host = host;
    busy = new BusyTime(originNs);
    power = new PowerCurve(originNs);
  }

  void join() {
    openParts++;
  }

  void add(Account account, long startNs, long durationNs) {
    busy.add(startNs, startNs + durationNs);
    lastNs = Math.max(lastNs, startNs + durationNs);
    if (!sensorless) {
      attribution().operation(account, account.load, startNs, durationNs);
    }
  }

  void add(Object part, SensorInfo info) {
    if (sensor.admits(part, info)) {
      attribution().sensor(info);
      sensorless = info.absentBecause() != null;
    }
  }

  void add(Object part, SensorSample sample) {
    if (sensor.admits(part, sample)) {
      attribution().sample(sample);
      power.add(sample);
    }
  }

  void addMissing(long operations) {
    if (attribution != null) {
      attribution.missing(operations);
    }
  }

  /** Shares out the energy once the last part that uses the device has ended. */
  Map<Account, EnergyShare> leave(Object part) {
    sensor.leave(part);
    if (--openParts > 0 || attribution == null) {
      return Map.of();
    }
    DeviceEnergy<Account> result = attribution.finish();
    attribution = null;
    sensorless = false;
    if (result.absentBecause() != null) {
      energyNotes.add(result.absentBecause());
      return Map.of();
    }
    energyNotes.addAll(result.warnings());
    DeviceSummary.Energy settled =
        new DeviceSummary.Energy(
            requireNonNullElse(result.source(), ""),
            result.totalJoules(),
            result.idleJoules(),
            result.otherJoules(),
            result.measuredNs());
    energy = energy == null ? settled : energy.plus(settled);
    result.shares().forEach(Account::add);
    return result.shares();
  }

  /** Frees the memory that waits for late operations, unless a part still uses the device. */
  void compact() {
    if (openParts == 0) {
      busy.total();
    }
  }

  DeviceSummary summarize(String name) {
    long spanNs = group.totals.spanNs();
    long busyNs = Math.min(spanNs, busy.total());
    long endNs = power.latestNs(lastNs);
    Stream.of(busy.bins, power.joules, power.coveredNs).forEach(bins -> bins.cover(endNs));
    long widthNs = busy.bins.widthNs();
    List<DeviceSummary.Point> points =
        IntStream.rangeClosed(0, busy.bins.binOf(endNs))
            .mapToObj(
                bin ->
                    new DeviceSummary.Point(
                        bin * widthNs, busy.bins.sum(bin) / widthNs, power.watts(bin)))
            .toList();
    return new DeviceSummary(
        name, host, device, busyNs, spanNs, energy, List.copyOf(energyNotes), points);
  }

  private EnergyAttribution<Account> attribution() {
    if (attribution == null) {
      attribution = new EnergyAttribution<>();
    }
    return attribution;
  }
}
