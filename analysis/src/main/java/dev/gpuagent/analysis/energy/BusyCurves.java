package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.Stretch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells how long each column ran between any two instants of an epoch. It reads the log's own
 * lanes, as a copy would double them.
 */
final class BusyCurves {
  /** A smaller part of the busy time than this is not worth a search for how powers add up. */
  private static final double NOTABLE_OVERLAP = 0.002;

  final List<Column> columns;
  final boolean overlapping;

  /** The part of each column's busy time that it gave up to operations that ran beside it. */
  final double[] partsBesideOthers;

  /** The width of the widest bins. */
  final long binNs;

  private final long firstNs;
  private final long lastNs;
  private final List<Page> pages = new ArrayList<>();

  /** Each column's part of the shared lane, which is summed as one more column. */
  private final double[] partsOfShared;

  /** Used anew by each sum, as a fit takes tens of thousands. */
  private final double[] sumsNs;

  private record Page(ActivityPage time, List<Lane> busy, List<Lane> held) {}

  /** A lane with its running sum at every so many bins. Without weights, each bin counts whole. */
  private static final class Lane {
    private static final int STRIDE = 4;

    private final int column;
    private final float[] bins;
    private final float @Nullable [] weights;
    private final float[] sums;

    Lane(int column, float[] bins, float @Nullable [] weights) {
      this.column = column;
      this.bins = bins;
      this.weights = weights;
      sums = new float[bins.length / STRIDE + 1];
      for (int bin = 0; bin < bins.length; bin += STRIDE) {
        sums[bin / STRIDE + 1] = until(bin + STRIDE - 1, 1);
      }
    }

    /** The sum of the bins before one, and of a part of that. */
    float until(int last, float part) {
      float ns = sums[last / STRIDE];
      for (int bin = last & -STRIDE; bin <= last; bin++) {
        ns += (bin < last ? 1 : part) * (weights == null ? bins[bin] : bins[bin] * weights[bin]);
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
    for (ActivityPage page : log.pages(firstNs, lastNs)) {
      pages.add(
          new Page(page, lanes(page, columnOf, null), lanes(page, columnOf, page.heldParts())));
    }
    binNs =
        1L << pages.stream().mapToInt(page -> page.time.binShift).max().orElse(Stretch.BIN_SHIFT);
    sumsNs = new double[partsOfShared.length];
    double[] busy = between(firstNs, lastNs, 1, new double[columns.size()], 0);
    double[] held = between(firstNs, lastNs, 0, new double[columns.size()], 0);
    overlapping = Arrays.stream(held).sum() < (1 - NOTABLE_OVERLAP) * Arrays.stream(busy).sum();
    partsBesideOthers = new double[busy.length];
    Arrays.setAll(partsBesideOthers, column -> overlapping ? 1 - held[column] / busy[column] : 0);
  }

  boolean quiet(long fromNs, long toNs) {
    return Arrays.stream(between(fromNs, toNs, 1, new double[columns.size()], 0)).sum() <= 0;
  }

  /** The seconds for which each column had the device, counting half where two ran at once. */
  double[] held(long fromNs, long toNs) {
    return drawing(fromNs, toNs, 0);
  }

  /** The seconds for which each column drew its power; see {@link Hypothesis#additivity}. */
  double[] drawing(long fromNs, long toNs, double additivity) {
    return drawing(fromNs, toNs, additivity, new double[columns.size()], 0);
  }

  /** The same, into an array from a place on. */
  double[] drawing(long fromNs, long toNs, double additivity, double[] seconds, int at) {
    return between(fromNs, toNs, overlapping ? additivity : 1, seconds, at);
  }

  private double[] between(long fromNs, long toNs, double additivity, double[] seconds, int at) {
    long firstInsideNs = Math.max(firstNs, fromNs);
    long lastInsideNs = Math.max(firstInsideNs, Math.min(lastNs, toNs));
    Arrays.fill(sumsNs, 0);
    for (int i = 0; i < pages.size(); i++) {
      Page page = pages.get(i);
      if (page.time.startNs < lastInsideNs && firstInsideNs < page.time.endNs()) {
        double from = page.time.position(firstInsideNs);
        double to = page.time.position(lastInsideNs);
        add(page.busy, from, to, additivity, sumsNs);
        add(page.held, from, to, 1 - additivity, sumsNs);
      }
    }
    int shared = columns.size();
    for (int column = 0; column < shared; column++) {
      seconds[at + column] = (sumsNs[column] + partsOfShared[column] * sumsNs[shared]) / 1e9;
    }
    return seconds;
  }

  private static void add(List<Lane> lanes, double from, double to, double factor, double[] ns) {
    // The end of a page is the whole of its last bin.
    int first = (int) from;
    int last = (int) Math.ceil(to) - 1;
    for (int i = 0; factor > 0 && from < to && i < lanes.size(); i++) {
      Lane lane = lanes.get(i);
      ns[lane.column] +=
          factor
              * (lane.until(last, (float) (to - last)) - lane.until(first, (float) (from - first)));
    }
  }

  private static List<Lane> lanes(
      ActivityPage page, Map<KeyEnergy, Integer> columnOf, float @Nullable [] weights) {
    List<Lane> lanes = new ArrayList<>();
    page.lanes.forEach(
        (key, bins) -> {
          Integer column = columnOf.get(key);
          if (column != null) {
            lanes.add(new Lane(column, bins, weights));
          }
        });
    return lanes;
  }
}
