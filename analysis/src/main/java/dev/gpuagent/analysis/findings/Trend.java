package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Holding;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the memory of some stacks went as the program's work went on. The work is counted in
 * launches, so that neither loading nor a pause counts. Only the least that was held in each part
 * of it matters, which leaves out the buffers that come and go.
 */
final class Trend {
  private static final int PARTS = 8;

  /** Growth that began late shows in the last quarter, or in the last sixteenth. */
  private static final int[] SCALES = {1, 4, 16};

  /** Growth counts if it lasted for a quarter of the launches, or for so long. */
  private static final long LONG_NS = 60_000_000_000L;

  /** Below this share of its earlier pace, it is levelling off. */
  private static final double KEPT_PACE = 0.6;

  private static final int LEAST_BUFFERS = 4;

  /** A queue's length wanders, and may rise by chance. A leak gains this often its deepest fall. */
  private static final int WANDERING = 12;

  private static final int FINE_PARTS = 48;

  private final List<List<Holding>> stacks;
  private final long endLaunches;

  /** So many bytes were added in so much time, from that launch on. */
  record Growth(long bytes, long nanoseconds, long fromLaunches) {
    /** Its time is that of half the growth. */
    boolean isLong() {
      return nanoseconds >= LONG_NS / 2;
    }
  }

  Trend(List<List<Holding>> stacks, long endLaunches) {
    this.stacks = stacks;
    this.endLaunches = endLaunches;
  }

  Buffers live() {
    return stacks.stream().map(series -> last(series).live()).reduce(Buffers.NONE, Buffers::plus);
  }

  /** As it was after so many launches. */
  Trend until(long launches) {
    return new Trend(
        stacks.stream()
            .map(series -> series.stream().filter(point -> point.launches() <= launches).toList())
            .filter(series -> !series.isEmpty())
            .toList(),
        launches);
  }

  /**
   * Null unless it was still growing at the end, and no slower than before. Some stacks may hide
   * one that grows, or give it what they held.
   */
  @Nullable Growth growth() {
    Growth growth = growthOfSum();
    if (growth != null || stacks.size() <= 1) {
      return growth;
    }
    growth =
        new Trend(
                stacks.stream().filter(one -> of(one).growthOfSum() != null).toList(), endLaunches)
            .growthOfSum();
    return growth != null && gainSince(growth.fromLaunches) >= growth.bytes ? growth : null;
  }

  /** Those that gained the most first. One that others share the line with may be innocent. */
  List<CallPath> growingPaths(Growth growth) {
    Map<CallPath, Long> gains = new LinkedHashMap<>();
    for (List<Holding> series : stacks) {
      gains.put(series.get(0).holder().path(), of(series).gainSince(growth.fromLaunches));
    }
    long most = gains.values().stream().max(Long::compare).orElse(0L);
    return gains.keySet().stream()
        .filter(path -> gains.getOrDefault(path, 0L) >= most / 10)
        .sorted(Comparator.comparingLong(path -> -gains.getOrDefault(path, 0L)))
        .toList();
  }

  /** Whether a stack that holds much of it has released anything from a launch on. */
  boolean releasesSince(long launches) {
    long muchBytes = live().bytes() / 10;
    for (List<Holding> series : stacks) {
      for (int i = 1; i < series.size() && last(series).live().bytes() >= muchBytes; i++) {
        Holding point = series.get(i);
        if (series.get(i - 1).launches() >= launches
            && (point.leastBytes() < series.get(i - 1).live().bytes()
                || point.peakBytes() > point.live().bytes())) {
          return true;
        }
      }
    }
    return false;
  }

  private Trend of(List<Holding> stack) {
    return new Trend(List.of(stack), endLaunches);
  }

  private @Nullable Growth growthOfSum() {
    long life =
        endLaunches
            - stacks.stream()
                .mapToLong(series -> series.get(0).launches())
                .min()
                .orElse(endLaunches);
    double paceBefore = 0;
    for (int i = 0; i < SCALES.length && life / SCALES[i] >= PARTS; i++) {
      long span = life / SCALES[i];
      long[] marks = new long[PARTS + 1];
      long[] floors = new long[PARTS + 1];
      for (int part = PARTS; part >= 0; part--) {
        marks[part] = endLaunches - span * (PARTS - part) / PARTS;
        floors[part] =
            part == PARTS
                ? live().bytes()
                : floor(marks[part], part == PARTS - 1 ? Long.MAX_VALUE : marks[part + 1]);
      }
      paceBefore = Math.max(paceBefore, (double) (floors[3] - floors[1]) / (double) span);
      Growth growth =
          new Growth(
              floors[7] - floors[3], Math.max(1, timeAt(marks[7]) - timeAt(marks[3])), marks[1]);
      if (rises(floors)
          && WANDERING * deepestFall(marks[1], marks[7]) <= floors[7] - floors[1]
          && (double) (floors[7] - floors[5]) / (double) span >= KEPT_PACE * paceBefore
          && (span >= endLaunches / 4 || growth.isLong())) {
        return growth;
      }
    }
    return null;
  }

  /** What was added from a launch on. */
  private long gainSince(long launches) {
    return live().bytes() - floor(launches, launches);
  }

  /** One buffer that is replaced by ever larger ones grows too. */
  private boolean rises(long[] floors) {
    for (int part = 1; part <= PARTS; part++) {
      if (floors[part] < floors[part - 1]) {
        return false;
      }
    }
    Buffers live = live();
    long leastBytes =
        Math.min(LEAST_BUFFERS * (live.bytes() / Math.max(1, live.count())), live.bytes() / 2);
    return floors[3] < floors[5]
        && floors[5] < floors[7]
        && floors[7] < floors[PARTS]
        && floors[7] - floors[1] >= leastBytes;
  }

  private long deepestFall(long fromLaunches, long toLaunches) {
    long step = Math.max(1, (toLaunches - fromLaunches) / FINE_PARTS);
    long highest = 0;
    long deepest = 0;
    for (long at = fromLaunches; at < toLaunches; at += step) {
      long floor = floor(at, at + step);
      highest = Math.max(highest, floor);
      deepest = Math.max(deepest, highest - floor);
    }
    return deepest;
  }

  private long floor(long fromLaunches, long toLaunches) {
    long sum = 0;
    for (List<Holding> series : stacks) {
      long least = 0;
      for (Holding point : series) {
        if (point.launches() < fromLaunches) {
          least = point.live().bytes();
        } else if (point.launches() < toLaunches) {
          least = Math.min(least, point.leastBytes());
        }
      }
      sum += least;
    }
    return sum;
  }

  /** That of the last change before it. */
  private long timeAt(long launches) {
    return stacks.stream()
        .flatMap(List::stream)
        .filter(point -> point.launches() < launches)
        .mapToLong(Holding::timeNs)
        .max()
        .orElse(0);
  }

  static Holding last(List<Holding> series) {
    return series.get(series.size() - 1);
  }
}
