package dev.gpuagent.trace.energy;

import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.Quantity;
import dev.gpuagent.trace.model.SensorInfo;
import dev.gpuagent.trace.model.SensorSample;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** A run's events, with the joules that each site truly drew. */
final class Recording {
  static final long MS = 1_000_000;
  static final Device DEVICE = new Device(0, "simulated", "none", null, null, null, Map.of());

  record Op(String site, String load, long startNs, long endNs) {}

  final List<Op> ops = new ArrayList<>();
  final List<SensorSample> samples = new ArrayList<>();
  final Map<String, Double> truth = new TreeMap<>();
  SensorInfo info = new SensorInfo(DEVICE, 0, 0, 0, null);

  void sample(long timeNs, Quantity quantity, double value) {
    samples.add(new SensorSample(DEVICE, timeNs, quantity, value));
  }

  DeviceEnergy<String> attribute() {
    return attribute(300 * MS);
  }

  /** Reports each operation this long after its end. */
  DeviceEnergy<String> attribute(long delayNs) {
    EnergyAttribution<String> attribution = new EnergyAttribution<>();
    attribution.sensor(info);
    samples.sort(Comparator.comparingLong(SensorSample::timeNs));
    ops.sort(Comparator.comparingLong(Op::endNs));
    int next = 0;
    for (Op op : ops) {
      while (next < samples.size() && samples.get(next).timeNs() < op.endNs + delayNs) {
        attribution.sample(samples.get(next++));
      }
      attribution.operation(op.site, op.load, op.startNs, op.endNs - op.startNs);
    }
    samples.subList(next, samples.size()).forEach(attribution::sample);
    return attribution.finish();
  }

  /** The plain way: what runs in a tick gets its mean power, divided if several run at once. */
  Map<String, Double> shareByTime() {
    Quantity source = samples.stream().map(SensorSample::quantity).sorted().findFirst().get();
    TreeMap<Long, Double> joules = new TreeMap<>();
    for (SensorSample sample : samples) {
      if (sample.quantity() == source) {
        Map.Entry<Long, Double> last = joules.lastEntry();
        joules.put(
            sample.timeNs(),
            source == Quantity.ENERGY || last == null
                ? sample.value()
                : last.getValue() + sample.value() * (sample.timeNs() - last.getKey()) / 1e9);
      }
    }
    Map<String, Double> shares = new TreeMap<>();
    long[] edgesNs =
        ops.stream().flatMapToLong(op -> LongStream.of(op.startNs, op.endNs)).sorted().toArray();
    Queue<Op> waiting =
        new ArrayDeque<>(ops.stream().sorted(Comparator.comparingLong(Op::startNs)).toList());
    List<Op> running = new ArrayList<>();
    for (int i = 1; i < edgesNs.length; i++) {
      long fromNs = edgesNs[i - 1];
      while (!waiting.isEmpty() && waiting.peek().startNs <= fromNs) {
        running.add(waiting.remove());
      }
      running.removeIf(op -> op.endNs <= fromNs);
      double each = (at(joules, edgesNs[i]) - at(joules, fromNs)) / running.size();
      running.forEach(op -> shares.merge(op.site, each, Double::sum));
    }
    return shares;
  }

  /** The sites that drew a twentieth or more of what all did. */
  List<String> majorSites() {
    double all = truth.values().stream().mapToDouble(Double::doubleValue).sum();
    return truth.keySet().stream().filter(site -> truth.get(site) >= all / 20).toList();
  }

  /** The largest relative error among the major sites. */
  double worstError(Map<String, Double> joules) {
    return majorSites().stream()
        .mapToDouble(site -> Math.abs(joules.get(site) / truth.get(site) - 1))
        .max()
        .orElseThrow();
  }

  double worstError(DeviceEnergy<String> energy) {
    Map<String, Double> joules = new TreeMap<>();
    energy.shares().forEach((site, share) -> joules.put(site, share.joules()));
    return worstError(joules);
  }

  boolean covers(DeviceEnergy<String> energy, String site) {
    EnergyShare share = energy.shares().get(site);
    return Math.abs(share.joules() - truth.get(site)) <= share.errorJoules();
  }

  private static double at(TreeMap<Long, Double> curve, long timeNs) {
    Map.Entry<Long, Double> from = curve.floorEntry(timeNs);
    Map.Entry<Long, Double> to = curve.higherEntry(timeNs);
    if (from == null || to == null) {
      return (from == null ? to : from).getValue();
    }
    double part = (double) (timeNs - from.getKey()) / (to.getKey() - from.getKey());
    return from.getValue() + part * (to.getValue() - from.getValue());
  }
}
