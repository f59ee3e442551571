package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.Stretch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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

  private record Lane(int column, float[] bins) {}

  private record Page(ActivityPage time, List<Lane> lanes, float[] heldParts) {}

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
      List<Lane> lanes = new ArrayList<>();
      page.lanes.forEach(
          (key, bins) ->
              Optional.ofNullable(columnOf.get(key))
                  .ifPresent(column -> lanes.add(new Lane(column, bins))));
      pages.add(new Page(page, lanes, page.heldParts()));
    }
    binNs =
        1L << pages.stream().mapToInt(page -> page.time.binShift).max().orElse(Stretch.BIN_SHIFT);
    double[] busy = between(firstNs, lastNs, 1);
    double[] held = between(firstNs, lastNs, 0);
    overlapping = Arrays.stream(held).sum() < (1 - NOTABLE_OVERLAP) * Arrays.stream(busy).sum();
    partsBesideOthers = new double[busy.length];
    Arrays.setAll(partsBesideOthers, column -> overlapping ? 1 - held[column] / busy[column] : 0);
  }

  boolean quiet(long fromNs, long toNs) {
    return Arrays.stream(between(fromNs, toNs, 1)).sum() <= 0;
  }

  /** The seconds for which each column had the device, counting half where two ran at once. */
  double[] held(long fromNs, long toNs) {
    return drawing(fromNs, toNs, 0);
  }

  /** The seconds for which each column drew its power; see {@link Hypothesis#additivity}. */
  double[] drawing(long fromNs, long toNs, double additivity) {
    return between(fromNs, toNs, overlapping ? additivity : 1);
  }

  private double[] between(long fromNs, long toNs, double additivity) {
    double[] ns = new double[partsOfShared.length];
    for (Page page : pages) {
      if (page.time.startNs < toNs && fromNs < page.time.endNs()) {
        double from = page.time.position(Math.max(firstNs, fromNs));
        double to = page.time.position(Math.min(lastNs, toNs));
        for (Lane lane : page.lanes) {
          ns[lane.column] +=
              additivity == 0 ? 0 : additivity * ActivityPage.sum(lane.bins, null, from, to);
          ns[lane.column] +=
              additivity == 1
                  ? 0
                  : (1 - additivity) * ActivityPage.sum(lane.bins, page.heldParts, from, to);
        }
      }
    }
    double[] seconds = new double[columns.size()];
    Arrays.setAll(
        seconds, column -> (ns[column] + partsOfShared[column] * ns[seconds.length]) / 1e9);
    return seconds;
  }
}
