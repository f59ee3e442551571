package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the sensor's readings until their epoch is due, and then turns them into ticks. */
final class Readings {
  final SensorDoubts doubts = new SensorDoubts();

  private final Map<Quantity, List<SensorSample>> series = new EnumMap<>(Quantity.class);
  private long instantWindowNs;
  private long averageWindowNs;
  private long takenNs = Long.MIN_VALUE;

  void describe(SensorInfo info) {
    if (info.absentBecause() == null) {
      instantWindowNs = Math.min(info.instantWindowNs(), PowerIntegrator.LONGEST_STEP_NS);
      averageWindowNs = Math.min(info.averageWindowNs(), PowerIntegrator.LONGEST_STEP_NS);
    }
  }

  List<Long> windowsNs(Ticks ticks) {
    return ticks.windowsNs(instantWindowNs, averageWindowNs);
  }

  /**
   * Returns whether the sample was of use. One that tells nothing new would only fill the memory.
   */
  boolean add(SensorSample sample) {
    Quantity quantity = sample.quantity();
    long timeNs = sample.timeNs();
    if (timeNs <= takenNs
        || !(quantity == Quantity.OTHER_PROCESSES
            || PowerIntegrator.isPlausible(quantity, sample.value()))) {
      return false;
    }
    List<SensorSample> values = series(quantity);
    int index = countUntil(values, timeNs + PowerIntegrator.SHORTEST_STEP_NS);
    if (index > 0
        && (timeNs - values.get(index - 1).timeNs() < PowerIntegrator.SHORTEST_STEP_NS
            || (quantity == Quantity.ENERGY && values.get(index - 1).value() == sample.value()))) {
      return false;
    }
    values.add(index, sample);
    return true;
  }

  /** The best source's ticks among the readings between two instants; null if there are none. */
  @Nullable Ticks peek(long afterNs, long untilNs) {
    return sources(afterNs, untilNs).findFirst().orElse(null);
  }

  /** The same for all readings until an instant, which it gives up. */
  @Nullable Ticks take(long untilNs) {
    List<Ticks> sources = sources(Long.MIN_VALUE, untilNs).toList();
    series.forEach(
        (quantity, values) -> {
          // The last reading stays, as the start of the next tick. If it ended none, it may be an
          // odd one, so two stay.
          int last = countUntil(values, untilNs) - 1;
          if (last > 0) {
            boolean ended =
                sources.stream()
                    .anyMatch(
                        ticks ->
                            ticks.source == quantity && ticks.endNs() == values.get(last).timeNs());
            values.subList(0, ended ? last : last - 1).clear();
            takenNs = Math.max(takenNs, values.get(ended ? 0 : 1).timeNs());
          }
        });
    if (sources.isEmpty()) {
      return null;
    }
    doubts.compare(sources);
    return sources.get(0);
  }

  /** Those that it has not given up, the start of the next tick among them, in order of time. */
  List<SensorSample> waiting(Device device) {
    return series.values().stream()
        .flatMap(List::stream)
        .map(sample -> sample.on(device, 0))
        .sorted(Comparator.comparingLong(SensorSample::timeNs))
        .toList();
  }

  private boolean isContended(long timeNs) {
    List<SensorSample> others = series(Quantity.OTHER_PROCESSES);
    int count = countUntil(others, timeNs);
    return count > 0 && others.get(count - 1).value() > 0;
  }

  private static int countUntil(List<SensorSample> values, long timeNs) {
    int low = 0;
    for (int high = values.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (values.get(middle).timeNs() > timeNs) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private Stream<Ticks> sources(long afterNs, long untilNs) {
    return PowerIntegrator.SOURCES.stream()
        .map(source -> between(series(source), afterNs, untilNs))
        .filter(values -> values.size() >= 2)
        .map(values -> new Ticks(values, this::isContended))
        .filter(ticks -> ticks.size() > 0);
  }

  private static List<SensorSample> between(List<SensorSample> values, long afterNs, long untilNs) {
    return values.subList(countUntil(values, afterNs), countUntil(values, untilNs));
  }

  private List<SensorSample> series(Quantity quantity) {
    return series.computeIfAbsent(quantity, unseen -> new ArrayList<>());
  }
}
