package dev.gpuagent.analysis.fold;

import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Stretches;
import java.util.ArrayList;
import java.util.List;

/**
 * Lists of stretches that share a limit, and get coarser in time to keep to it. The {@link Tail}
 * has a share of its own, as the energy fit may still need it.
 */
final class TimeDetail {
  private static final int WIDEST_SHIFT = Long.SIZE - 2;

  /** Keeps one list within a packet of the trace, and its encoding within a megabyte of heap. */
  private static final int MAX_STRETCHES = 16_384;

  private final List<Stretches> all = new ArrayList<>();
  private final Tail tail;
  private final int maxCount;
  private int count;
  private int dueCount;
  private int recentShift = Stretch.BIN_SHIFT;
  private int oldShift = Stretch.BIN_SHIFT;
  private long latestNs = Long.MIN_VALUE;

  TimeDetail(Tail tail, long maxBytes) {
    this.tail = tail;
    maxCount = (int) Math.min(MAX_STRETCHES, maxBytes / Stretches.BYTES_EACH);
    dueCount = maxCount;
  }

  Stretches create() {
    Stretches stretches = new Stretches();
    all.add(stretches);
    return stretches;
  }

  void add(Stretches stretches, Stretch more) {
    latestNs = Math.max(latestNs, more.endNs());
    count += stretches.add(more.startNs(), more.endNs(), more.busyNs(), recentShift);
    if (count > dueCount) {
      coarsen();
    }
  }

  private void coarsen() {
    long oldNs = tail.earliestNs(latestNs);
    for (boolean wider = true; wider; ) {
      count = all.stream().mapToInt(list -> list.coarsen(recentShift, oldNs, oldShift)).sum();
      int old = all.stream().mapToInt(list -> list.countUntil(oldNs)).sum();
      boolean widenOld = old > maxCount / 2 && oldShift < WIDEST_SHIFT;
      boolean widenRecent = count - old > maxCount / 4 + all.size() && recentShift < WIDEST_SHIFT;
      oldShift += widenOld ? 1 : 0;
      recentShift += widenRecent ? 1 : 0;
      wider = widenOld || widenRecent;
    }
    dueCount = Math.max(maxCount, count + maxCount / 4);
  }
}
