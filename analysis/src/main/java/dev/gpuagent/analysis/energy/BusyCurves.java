package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.Stretch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells quickly how long each column ran between any two instants of an epoch. It reads the log's
 * own lanes, as a copy would double them.
 */
final class BusyCurves {
  /** A smaller part of the busy time than this is not worth a search for how powers add up. */
  private static final double NOTABLE_OVERLAP = 0.002;

  /** A lane's running sum is kept once for so many bins. */
  private static final int STRIDE = 16;

  final List<Column> columns;
  final boolean overlapping;

  /** The width of the widest bins. */
  final long binNs;

  private final long firstNs;
  private final long lastNs;

  /** Each column's part of the shared lane, which is summed as one more column. */
  private final double[] partsOfShared;

  private final NavigableMap<Long, PageSums> busy = new TreeMap<>();

  /** The same, with each instant divided among the operations that ran at once. */
  private final NavigableMap<Long, PageSums> held = new TreeMap<>();

  private record Lane(int column, float[] bins, double[] sums) {}

  /** The running sums of one page. */
  private static final class PageSums {
    private final ActivityPage page;
    private final double[] before;
    private final float @Nullable [] weights;
    private final List<Lane> lanes = new ArrayList<>();

    PageSums(
        ActivityPage page,
        double[] before,
        Map<KeyEnergy, Integer> columnOf,
        float @Nullable [] weights) {
      this.page = page;
      this.before = before;
      this.weights = weights;
      page.lanes.forEach(
          (key, bins) -> {
            Integer column = columnOf.get(key);
            if (column != null) {
              Lane lane = new Lane(column, bins, new double[bins.length / STRIDE + 1]);
              for (int i = 1; i < lane.sums.length; i++) {
                lane.sums[i] = sum(lane, i - 1, i * STRIDE);
              }
              lanes.add(lane);
            }
          });
    }

    double[] at(long timeNs) {
      double position = page.position(timeNs);
      double[] ns = before.clone();
      for (Lane lane : lanes) {
        ns[lane.column] += sum(lane, (int) position / STRIDE, position);
      }
      return ns;
    }

    private double sum(Lane lane, int fromSum, double position) {
      double ns = lane.sums[fromSum];
      for (int bin = fromSum * STRIDE; bin < position; bin++) {
        double part = bin + 1 > position ? position - bin : 1;
        ns += lane.bins[bin] * part * (weights == null ? 1 : weights[bin]);
      }
      return ns;
    }
  }

  BusyCurves(ActivityLog log, long firstNs, long lastNs) {
    this.firstNs = firstNs;
    this.lastNs = lastNs;
    Map<KeyEnergy, Double> seconds = new LinkedHashMap<>();
    log.addBusySeconds(firstNs, lastNs, seconds);
    columns = Column.choose(seconds);
    Map<KeyEnergy, Integer> columnOf = new HashMap<>(Map.of(ActivityLog.SHARED, columns.size()));
    for (int column = 0; column < columns.size(); column++) {
      for (KeyEnergy member : columns.get(column).members()) {
        columnOf.put(member, column);
      }
    }
    partsOfShared = new double[columns.size() + 1];
    log.forEachShared(
        (key, part) -> partsOfShared[columnOf.getOrDefault(key, columns.size())] += part);
    int binShift = Stretch.BIN_SHIFT;
    for (ActivityPage page : log.pages(firstNs, lastNs)) {
      busy.put(page.startNs, new PageSums(page, at(busy, page.startNs), columnOf, null));
      held.put(page.startNs, new PageSums(page, at(held, page.startNs), columnOf, heldParts(page)));
      binShift = Math.max(binShift, page.binShift);
    }
    binNs = 1L << binShift;
    overlapping =
        total(held, firstNs, lastNs) < (1 - NOTABLE_OVERLAP) * total(busy, firstNs, lastNs);
  }

  /** The part of each column's busy time that it gave up to operations that ran beside it. */
  double[] partsBesideOthers() {
    double[] all = between(busy, firstNs, lastNs);
    double[] parts = held(firstNs, lastNs);
    Arrays.setAll(parts, column -> all[column] > 0 ? 1 - parts[column] / all[column] : 0);
    return parts;
  }

  boolean quiet(long fromNs, long toNs) {
    return total(busy, fromNs, toNs) <= 0;
  }

  /** The seconds for which each column had the device, counting half where two ran at once. */
  double[] held(long fromNs, long toNs) {
    return between(overlapping ? held : busy, fromNs, toNs);
  }

  /** The seconds for which each column drew its power; see {@link Hypothesis#additivity}. */
  double[] drawing(long fromNs, long toNs, double additivity) {
    double[] seconds = between(busy, fromNs, toNs);
    if (overlapping && additivity < 1) {
      double[] had = held(fromNs, toNs);
      Arrays.setAll(
          seconds, column -> additivity * seconds[column] + (1 - additivity) * had[column]);
    }
    return seconds;
  }

  /** For each bin, the time in which anything ran as a part of the time that all keys ran. */
  private static float[] heldParts(ActivityPage page) {
    float[] any = page.lanes.getOrDefault(ActivityLog.ANY, new float[page.bins()]);
    float[] parts = new float[any.length];
    page.lanes.forEach(
        (key, lane) -> {
          for (int bin = 0; key != ActivityLog.ANY && bin < lane.length; bin++) {
            parts[bin] += lane[bin];
          }
        });
    for (int bin = 0; bin < parts.length; bin++) {
      float takenNs = Math.min(any[bin], (float) (1 << page.binShift));
      parts[bin] = takenNs < parts[bin] ? takenNs / parts[bin] : 1;
    }
    return parts;
  }

  private double total(NavigableMap<Long, PageSums> sums, long fromNs, long toNs) {
    return Arrays.stream(between(sums, fromNs, toNs)).sum();
  }

  private double[] between(NavigableMap<Long, PageSums> sums, long fromNs, long toNs) {
    double[] from = at(sums, Math.max(firstNs, Math.min(lastNs, fromNs)));
    double[] to = at(sums, Math.max(firstNs, Math.min(lastNs, toNs)));
    double[] seconds = new double[columns.size()];
    double sharedNs = to[seconds.length] - from[seconds.length];
    for (int column = 0; column < seconds.length; column++) {
      seconds[column] = (to[column] - from[column] + partsOfShared[column] * sharedNs) / 1e9;
    }
    return seconds;
  }

  private double[] at(NavigableMap<Long, PageSums> sums, long timeNs) {
    Map.Entry<Long, PageSums> page = sums.floorEntry(timeNs);
    return page == null ? new double[partsOfShared.length] : page.getValue().at(timeNs);
  }
}
