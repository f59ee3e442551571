package dev.gpuagent.trace.analysis;

import java.util.Arrays;

/**
 * The length of the union of intervals that come roughly in order. It is exact unless one comes
 * more than half a window late; the part of it that is already folded away is then estimated.
 */
final class BusyTime {
  private static final int WINDOW = 32_768;
  private static final int FIRST_CAPACITY = 64;

  final TimeBins bins;

  // The union does not depend on which end belongs to which start, so each list is sorted alone.
  private long[] starts = new long[FIRST_CAPACITY];
  private long[] ends = new long[FIRST_CAPACITY];
  private int size;
  private long foldedUntilNs = Long.MIN_VALUE;
  private long busyNs;

  BusyTime(long originNs) {
    bins = new TimeBins(originNs);
  }

  void add(long startNs, long endNs) {
    if (startNs < foldedUntilNs) {
      busyNs += bins.fill(startNs, Math.min(endNs, foldedUntilNs));
    }
    if (endNs <= foldedUntilNs) {
      return;
    }
    if (size == starts.length) {
      starts = Arrays.copyOf(starts, 2 * size);
      ends = Arrays.copyOf(ends, 2 * size);
    }
    starts[size] = startNs;
    ends[size++] = endNs;
    if (size == WINDOW) {
      fold(WINDOW / 2);
    }
  }

  /** Call it last: what is added afterwards counts as late. */
  long total() {
    fold(size);
    starts = new long[FIRST_CAPACITY];
    ends = new long[FIRST_CAPACITY];
    return busyNs;
  }

  private void fold(int count) {
    Arrays.sort(starts, 0, size);
    Arrays.sort(ends, 0, size);
    for (int i = 0; i < count; i++) {
      long fromNs = Math.max(starts[i], foldedUntilNs);
      if (ends[i] > fromNs) {
        busyNs += ends[i] - fromNs;
        bins.spread(fromNs, ends[i], 1);
        foldedUntilNs = ends[i];
      }
    }
    size -= count;
    System.arraycopy(starts, count, starts, 0, size);
    System.arraycopy(ends, count, ends, 0, size);
  }
}
