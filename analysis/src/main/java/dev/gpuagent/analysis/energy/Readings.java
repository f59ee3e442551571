package dev.gpuagent.analysis.energy;

import static dev.gpuagent.model.Quantity.AVERAGE_POWER;
import static dev.gpuagent.model.Quantity.ENERGY;
import static dev.gpuagent.model.Quantity.INSTANT_POWER;
import static dev.gpuagent.model.Quantity.OTHER_PROCESSES;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the sensor's readings until their epoch is due, and then turns them into ticks. */
final class Readings {
  private static final long MS = 1_000_000;

  /** No sensor ticks faster, and readings that come faster would fill the memory. */
  private static final long CLOSEST_NS = 5 * MS;

  static final long LONGEST_TICK_NS = 10_000 * MS;
  private static final int MAX_PERIODS_PER_POWER_READING = 4;

  /** More than any board draws: a counter that says so has jumped. */
  private static final double IMPOSSIBLE_WATTS = 20_000;

  private final Map<Quantity, NavigableMap<Long, Double>> series = new EnumMap<>(Quantity.class);
  private final SensorDoubts doubts;
  private long instantWindowNs;
  private long averageWindowNs;
  private long takenNs = Long.MIN_VALUE;

  Readings(SensorDoubts doubts) {
    this.doubts = doubts;
  }

  void describe(SensorInfo info) {
    instantWindowNs = Math.min(info.instantWindowNs(), LONGEST_TICK_NS);
    averageWindowNs = Math.min(info.averageWindowNs(), LONGEST_TICK_NS);
  }

  /** Returns whether the sample was of use. */
  boolean add(SensorSample sample) {
    double value = sample.value();
    boolean usable =
        switch (sample.quantity()) {
          case ENERGY, OTHER_PROCESSES -> value >= 0 && Double.isFinite(value);
          // A read that fails may show as zero watts.
          case INSTANT_POWER, AVERAGE_POWER -> value > 0 && value < IMPOSSIBLE_WATTS;
          default -> false;
        };
    if (!usable || sample.timeNs() <= takenNs) {
      return false;
    }
    NavigableMap<Long, Double> values = series(sample.quantity());
    Map.Entry<Long, Double> near = values.floorEntry(sample.timeNs() + CLOSEST_NS);
    if (near != null) {
      boolean sameTick = sample.quantity() == ENERGY && near.getValue() == value;
      if (sameTick || near.getKey() > sample.timeNs() - CLOSEST_NS) {
        return false;
      }
    }
    values.put(sample.timeNs(), value);
    return true;
  }

  /** Gives up the readings until an instant, as the best source's ticks; null if there are none. */
  @Nullable Ticks take(long untilNs) {
    List<Ticks> sources = new ArrayList<>();
    for (Quantity source : List.of(ENERGY, INSTANT_POWER, AVERAGE_POWER)) {
      Ticks ticks = ticks(source, series(source).headMap(untilNs, true));
      if (ticks != null) {
        sources.add(ticks);
      }
    }
    for (NavigableMap<Long, Double> values : series.values()) {
      // The last reading stays, as the start of the next tick.
      Long lastNs = values.floorKey(untilNs);
      if (lastNs != null) {
        values.headMap(lastNs, false).clear();
      }
    }
    takenNs = Math.max(takenNs, untilNs);
    doubts.compare(sources);
    return sources.isEmpty() ? null : sources.get(0);
  }

  /** Those that it has not given up, the start of the next tick among them, in order of time. */
  List<SensorSample> waiting(Device device) {
    List<SensorSample> samples = new ArrayList<>();
    series.forEach(
        (quantity, values) ->
            values.forEach(
                (timeNs, value) -> samples.add(new SensorSample(device, timeNs, quantity, value))));
    samples.sort(Comparator.comparingLong(SensorSample::timeNs));
    return samples;
  }

  private @Nullable Ticks ticks(Quantity source, NavigableMap<Long, Double> readings) {
    if (readings.size() < 2) {
      return null;
    }
    long[] timesNs = readings.keySet().stream().mapToLong(Long::longValue).toArray();
    double[] values = readings.values().stream().mapToDouble(Double::doubleValue).toArray();
    long[] steadyNs = TickTimes.steady(timesNs);
    long[] rigidNs = TickTimes.rigid(timesNs);
    long periodNs = TickTimes.periodNs(timesNs);
    long longestNs =
        source == ENERGY
            ? LONGEST_TICK_NS
            : Math.min(LONGEST_TICK_NS, MAX_PERIODS_PER_POWER_READING * periodNs);
    List<Tick> stamped = new ArrayList<>();
    List<Tick> steady = new ArrayList<>();
    List<Tick> rigid = new ArrayList<>();
    for (int i = 1; i < timesNs.length; i++) {
      Tick tick = tick(source, timesNs, values, i);
      if (tick.watts() <= 0 || tick.watts() > IMPOSSIBLE_WATTS) {
        doubts.counterJumped();
      } else if (timesNs[i] - timesNs[i - 1] <= longestNs) {
        stamped.add(tick);
        steady.add(tick(source, steadyNs, values, i));
        rigid.add(tick(source, rigidNs, values, i));
      }
    }
    return stamped.isEmpty()
        ? null
        : new Ticks(source, stamped, steady, rigid, periodNs, windowsNs(source, periodNs));
  }

  private Tick tick(Quantity source, long[] timesNs, double[] values, int i) {
    double seconds = (double) (timesNs[i] - timesNs[i - 1]) / 1e9;
    double watts = source == ENERGY ? (values[i] - values[i - 1]) / seconds : values[i];
    Map.Entry<Long, Double> others = series(OTHER_PROCESSES).floorEntry(timesNs[i]);
    return new Tick(timesNs[i - 1], timesNs[i], watts, others != null && others.getValue() > 0);
  }

  /** A stated window comes from a table of boards, so the readings may overrule it. */
  private List<Long> windowsNs(Quantity source, long periodNs) {
    long instantNs = instantWindowNs > 0 ? instantWindowNs : periodNs / 4;
    Stream<Long> windows =
        switch (source) {
          // A counter may do no more than add up the instant readings.
          case ENERGY -> Stream.of(0L, instantNs < periodNs * 0.8 ? instantNs : periodNs / 4);
          case INSTANT_POWER -> Stream.of(instantWindowNs, 0L, instantNs);
          default -> Stream.of(averageWindowNs, 0L, instantNs, 1000 * MS);
        };
    return windows.distinct().toList();
  }

  private NavigableMap<Long, Double> series(Quantity quantity) {
    return series.computeIfAbsent(quantity, unseen -> new TreeMap<>());
  }
}
