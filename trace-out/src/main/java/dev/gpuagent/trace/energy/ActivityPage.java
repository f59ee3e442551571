package dev.gpuagent.trace.energy;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * When each account ran during about four seconds, in bins of about two milliseconds.
 *
 * <p>The first accounts and the busiest ones get a lane of bins to themselves. The others share one
 * lane, and only their totals are known apart.
 */
final class ActivityPage {
  static final int BIN_SHIFT = 21;
  static final int PAGE_SHIFT = 32;
  static final int BINS = 1 << (PAGE_SHIFT - BIN_SHIFT);
  static final long BIN_NS = 1L << BIN_SHIFT;

  /** Overlap is looked for at instants 32 microseconds apart: 64 to a bin, one bit each. */
  private static final int PROBE_SHIFT = BIN_SHIFT - 6;

  private static final int FIRST_COMERS = 32;
  private static final int MAX_LANES = 64;
  private static final long EARNS_LANE_NS = 10_000_000;
  private static final int LANE_BYTES = BINS * Float.BYTES;
  private static final int ENTRY_BYTES = 80;

  /** One account's time on this page. */
  static final class Entry {
    final Tally tally;

    /** Busy nanoseconds per bin. */
    float @Nullable [] lane;

    long sharedLaneNs;

    Entry(Tally tally) {
      this.tally = tally;
    }
  }

  final long firstBin;
  final float[] sharedLane = new float[BINS];

  /** Per bin, the busy nanoseconds that ran beside others and so took no time of their own. */
  final float[] overlapLane = new float[BINS];

  private final long[] busyProbes = new long[BINS];
  private final Map<Tally, Entry> entries = new LinkedHashMap<>();
  private long sharedLaneNs;
  private int lanes;

  ActivityPage(long number) {
    firstBin = number * BINS;
  }

  /** Takes an interval that lies within this page. */
  void add(Tally tally, long startNs, long endNs) {
    Entry entry = entries.computeIfAbsent(tally, Entry::new);
    float[] lane = entry.lane;
    if (lane == null) {
      boolean busy = entry.sharedLaneNs + endNs - startNs >= EARNS_LANE_NS;
      if (lanes < (busy ? MAX_LANES : FIRST_COMERS)) {
        lane = new float[BINS];
        entry.lane = lane;
        lanes++;
      } else {
        lane = sharedLane;
        entry.sharedLaneNs += endNs - startNs;
        sharedLaneNs += endNs - startNs;
      }
    }
    for (long ns = startNs; ns < endNs; ) {
      long bin = ns >> BIN_SHIFT;
      long nextNs = Math.min(endNs, (bin + 1) << BIN_SHIFT);
      lane[(int) (bin - firstBin)] += (float) (nextNs - ns);
      probe((int) (bin - firstBin), ns - (bin << BIN_SHIFT), nextNs - (bin << BIN_SHIFT));
      ns = nextNs;
    }
  }

  private void probe(int bin, long fromNs, long toNs) {
    long hit = probesBefore(toNs) & ~probesBefore(fromNs);
    overlapLane[bin] += (float) (Long.bitCount(hit & busyProbes[bin]) << PROBE_SHIFT);
    busyProbes[bin] |= hit;
  }

  private static long probesBefore(long nsIntoBin) {
    long count = (nsIntoBin + (1 << PROBE_SHIFT) - 1) >> PROBE_SHIFT;
    return count >= Long.SIZE ? -1 : (1L << count) - 1;
  }

  Collection<Entry> entries() {
    return entries.values();
  }

  double partOfSharedLane(Entry entry) {
    return entry.sharedLaneNs == 0 ? 0 : (double) entry.sharedLaneNs / (double) sharedLaneNs;
  }

  /** The seconds that a lane of this page holds between two instants. */
  double seconds(float[] lane, long fromNs, long toNs) {
    long first = Math.max(firstBin, fromNs >> BIN_SHIFT);
    long last = Math.min(firstBin + BINS - 1, toNs >> BIN_SHIFT);
    double ns = 0;
    for (long bin = first; bin <= last; bin++) {
      long insideNs = Math.min(toNs, (bin + 1) << BIN_SHIFT) - Math.max(fromNs, bin << BIN_SHIFT);
      ns += lane[(int) (bin - firstBin)] * (double) insideNs / BIN_NS;
    }
    return ns / 1e9;
  }

  long bytes() {
    return (lanes + 4L) * LANE_BYTES + (long) entries.size() * ENTRY_BYTES;
  }
}
