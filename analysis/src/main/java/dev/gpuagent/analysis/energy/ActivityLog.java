package dev.gpuagent.analysis.energy;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ObjDoubleConsumer;

/**
 * What ran when, for the time whose energy has not been shared out yet.
 *
 * <p>On each page the first keys and the busy ones get a lane to themselves. The others share one,
 * and only their totals are known apart. To keep to its size the log widens the bins of its largest
 * page, so it loses no work.
 */
final class ActivityLog {
  /** The lane of the time in which the device did any work. */
  static final KeyEnergy ANY = new KeyEnergy("any");

  static final KeyEnergy SHARED = new KeyEnergy("shared");

  /** An epoch, the wait for its work, and the look back, with a part of a page at either end. */
  private static final int USUAL_PAGES = 18;

  /** More work than this is not waiting for readings that will come. */
  private static final int MOST_PAGES = 64;

  private static final int MOST_LANES = 66;
  private static final long EARNS_LANE_NS = 10_000_000;

  /** The first readings of an epoch may average over the end of the one before. */
  private static final long LOOK_BACK_NS = 2_000_000_000L;

  /** One key's part of the shared lane. */
  private static final class Part {
    double ns;
    long pageNs;
    double onPageNs;
  }

  private final NavigableMap<Long, ActivityPage> pages = new TreeMap<>();
  private final Map<KeyEnergy, Part> shared = new LinkedHashMap<>();
  private final long maxBytes;
  private final long lanesPerPage;
  private long bytes;

  /** The parts are those of the shared lane from this time on. */
  private long sharedFromNs = Long.MIN_VALUE;

  ActivityLog(long maxBytes) {
    long usualLaneBytes = (long) USUAL_PAGES * ActivityPage.LEAST_LANE_BYTES;
    lanesPerPage = Math.max(2, Math.min(MOST_LANES, maxBytes / usualLaneBytes - 2));
    this.maxBytes = Math.max(maxBytes, (lanesPerPage + 2) * usualLaneBytes);
  }

  void add(KeyEnergy key, long startNs, long endNs, double density) {
    for (long ns = Math.max(startNs, endNs - ((long) MOST_PAGES << ActivityPage.SHIFT));
        ns < endNs; ) {
      ActivityPage page =
          pages.computeIfAbsent(ns >> ActivityPage.SHIFT << ActivityPage.SHIFT, ActivityPage::new);
      long nextNs = Math.min(endNs, page.endNs());
      bytes -= page.bytes();
      page.add(laneFor(key, page, density * (double) (nextNs - ns)), ns, nextNs, density);
      bytes += page.bytes();
      ns = nextNs;
    }
  }

  /** False if only forgetting the oldest page would make room. */
  boolean makeRoom() {
    while (bytes > maxBytes) {
      Optional<ActivityPage> largest =
          pages.values().stream()
              .filter(ActivityPage::canWiden)
              .max(Comparator.comparingLong(ActivityPage::bytes));
      if (largest.isEmpty()) {
        return false;
      }
      largest.get().widen();
      countBytes();
    }
    return pages.size() <= MOST_PAGES;
  }

  /** There must be a page. */
  long oldestNs() {
    return pages.firstKey();
  }

  void forgetPage(long startNs) {
    pages.remove(startNs);
    countBytes();
  }

  /** Forgets what no fit of later readings needs. */
  void sharedOutUntil(long timeNs) {
    if (!shared.isEmpty()) {
      double all = seconds(sharedFromNs, Long.MAX_VALUE).getOrDefault(SHARED, 0.0);
      double left = seconds(timeNs, Long.MAX_VALUE).getOrDefault(SHARED, 0.0);
      shared.values().forEach(part -> part.ns *= left > 0 ? left / all : 0);
      shared.values().removeIf(part -> part.ns < 1);
    }
    sharedFromNs = timeNs;
    pages.values().removeIf(page -> page.endNs() + LOOK_BACK_NS <= timeNs);
    countBytes();
  }

  void merge(KeyEnergy from, KeyEnergy into) {
    pages.values().forEach(page -> page.merge(from, into));
    Part part = shared.remove(from);
    if (part != null) {
      shared.computeIfAbsent(into, unused -> new Part()).ns += part.ns;
    }
    countBytes();
  }

  List<ActivityPage> pages(long fromNs, long toNs) {
    return pages.values().stream()
        .filter(page -> page.endNs() > fromNs && page.startNs < toNs)
        .toList();
  }

  /** Adds how long each key ran between two instants. */
  void addBusySeconds(long fromNs, long toNs, Map<KeyEnergy, Double> busy) {
    seconds(fromNs, toNs)
        .forEach(
            (lane, seconds) -> {
              if (lane == SHARED) {
                forEachShared((key, part) -> busy.merge(key, part * seconds, Double::sum));
              } else if (lane != ANY) {
                busy.merge(lane, seconds, Double::sum);
              }
            });
  }

  /** Tells each key's part of the shared lane. They add up to 1. */
  void forEachShared(ObjDoubleConsumer<KeyEnergy> out) {
    double all = shared.values().stream().mapToDouble(part -> part.ns).sum();
    shared.forEach((key, part) -> out.accept(key, part.ns / all));
  }

  private Map<KeyEnergy, Double> seconds(long fromNs, long toNs) {
    Map<KeyEnergy, Double> byLane = new LinkedHashMap<>();
    for (ActivityPage page : pages(fromNs, toNs)) {
      page.lanes.forEach(
          (key, lane) -> {
            double ns = page.sum(lane, fromNs, toNs);
            if (ns > 0) {
              byLane.merge(key, ns / 1e9, Double::sum);
            }
          });
    }
    return byLane;
  }

  private KeyEnergy laneFor(KeyEnergy key, ActivityPage page, double busyNs) {
    if (key == ANY || page.lanes.size() < lanesPerPage / 2 || page.lanes.containsKey(key)) {
      return key;
    }
    Part part = shared.get(key);
    double onPageNs = busyNs + (part != null && part.pageNs == page.startNs ? part.onPageNs : 0);
    if (onPageNs >= EARNS_LANE_NS && page.lanes.size() < lanesPerPage) {
      return key;
    }
    part = shared.computeIfAbsent(key, unused -> new Part());
    part.ns += busyNs;
    part.pageNs = page.startNs;
    part.onPageNs = onPageNs;
    return SHARED;
  }

  private void countBytes() {
    bytes = pages.values().stream().mapToLong(ActivityPage::bytes).sum();
  }
}
