package dev.gpuagent.model.totals;

import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Stretches;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Keeps lists of stretches within a limit, by making them coarser in time. */
public final class TimeDetail {
  private static final int WIDEST_SHIFT = Long.SIZE - 2;

  /** Keeps one list within a packet of the trace, and its encoding within a megabyte of heap. */
  private static final int PACKET_STRETCHES = 16_384;

  private final LongUnaryOperator oldUntilNs;
  private final int maxCount;
  private int count;
  private int dueCount;
  private int recentShift = Stretch.BIN_SHIFT;
  private int oldShift = Stretch.BIN_SHIFT;
  private long latestNs = Long.MIN_VALUE;

  /** For a table of a moment, all of whose time the energy fit still needs. */
  public TimeDetail(long maxBytes) {
    this(maxBytes, latestNs -> Long.MIN_VALUE);
  }

  /**
   * Given the latest time, {@code oldUntilNs} tells until when no energy fit needs the work any
   * more. That has a share of its own.
   */
  public TimeDetail(long maxBytes, LongUnaryOperator oldUntilNs) {
    this.oldUntilNs = oldUntilNs;
    maxCount = (int) Math.min(PACKET_STRETCHES, maxBytes / Stretches.BYTES_EACH);
    dueCount = maxCount;
  }

  /** Whether it will soon have to get coarser. */
  public boolean isFillingUp() {
    return count > maxCount / 4;
  }

  /** Tells whether it is time to {@link #coarsen}. */
  public boolean add(Stretches stretches, long startNs, long endNs, long busyNs) {
    latestNs = Math.max(latestNs, endNs);
    count += stretches.add(startNs, endNs, busyNs, recentShift);
    return count > dueCount;
  }

  public void coarsen(List<Stretches> all) {
    long oldNs = oldUntilNs.applyAsLong(latestNs);
    for (boolean wider = true; wider; ) {
      count = all.stream().mapToInt(list -> list.coarsen(recentShift, oldNs, oldShift)).sum();
      int old = all.stream().mapToInt(list -> list.countUntil(oldNs)).sum();
      boolean widenOld = old > maxCount / 2 && oldShift < WIDEST_SHIFT;
      boolean widenRecent =
          count - old > (old > 0 ? maxCount / 4 + all.size() : maxCount / 4 * 3)
              && recentShift < WIDEST_SHIFT;
      oldShift += widenOld ? 1 : 0;
      recentShift += widenRecent ? 1 : 0;
      wider = widenOld || widenRecent;
    }
    dueCount = Math.max(maxCount, count + maxCount / 4);
  }
}
