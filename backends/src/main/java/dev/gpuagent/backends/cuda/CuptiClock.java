package dev.gpuagent.backends.cuda;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Maps CUPTI's clock to the host's. It is the wall clock, which may be set at any time, while
 * records from before are still to come. So the offsets between its latest steps are all kept.
 */
final class CuptiClock {
  /** Smaller changes of the offset are noise, and would make neighbouring kernels overlap. */
  private static final long TOLERANCE_NS = 2000;

  /** A change of more than this, and than one part in a thousand, is a step and no drift. */
  private static final long STEP_NS = 1_000_000;

  private static final int STEPS_KEPT = 8;

  private final LongSupplier cupti;
  private final LongSupplier host;

  /** The latest first. */
  private final List<Period> periods = new ArrayList<>();

  // What was last mapped, on the host's clock.
  long startNs;
  long durationNs;

  /** Two overlap by the time between the readings around their step. */
  private record Period(long fromNs, long toNs, long offsetNs) {
    long distanceNs(long stamp) {
      return Math.abs(Math.max(fromNs, Math.min(toNs, stamp + offsetNs)) - stamp - offsetNs);
    }
  }

  CuptiClock(LongSupplier cupti, LongSupplier host) {
    this.cupti = cupti;
    this.host = host;
    calibrate();
  }

  /** Must follow the stamps that are mapped. Of a few readings, the quickest is the surest. */
  void calibrate() {
    long quickestNs = Long.MAX_VALUE;
    long offsetNs = periods.isEmpty() ? 0 : periods.get(0).offsetNs;
    for (int i = 0; i < 4; i++) {
      long beforeNs = host.getAsLong();
      long stamp = cupti.getAsLong();
      long tookNs = host.getAsLong() - beforeNs;
      if (stamp != 0 && tookNs < quickestNs) {
        quickestNs = tookNs;
        offsetNs = beforeNs + tookNs / 2 - stamp;
      }
    }
    long nowNs = host.getAsLong();
    if (periods.isEmpty()) {
      periods.add(new Period(Long.MIN_VALUE, nowNs, offsetNs));
      return;
    }
    Period latest = periods.get(0);
    long changeNs = Math.abs(offsetNs - latest.offsetNs);
    boolean changed = changeNs > Math.max(TOLERANCE_NS, quickestNs);
    boolean stepped = changed && changeNs > STEP_NS + (nowNs - latest.toNs) / 1000;
    periods.set(
        0, new Period(latest.fromNs, nowNs, changed && !stepped ? offsetNs : latest.offsetNs));
    if (stepped) {
      periods.add(0, new Period(latest.toNs, nowNs, offsetNs));
      periods.subList(Math.min(periods.size(), STEPS_KEPT), periods.size()).clear();
    }
  }

  /** False if it ends before it starts. Of the periods that fit, one for both ends goes first. */
  boolean map(long start, long end) {
    if (periods.size() == 1) {
      startNs = start + periods.get(0).offsetNs;
      durationNs = end - start;
      return durationNs >= 0;
    }
    long bestNs = Long.MAX_VALUE;
    for (int steps = 0; steps < periods.size() && bestNs > 0; steps++) {
      for (int last = 0; last + steps < periods.size() && bestNs > 0; last++) {
        Period from = periods.get(last + steps);
        Period to = periods.get(last);
        long lengthNs = end + to.offsetNs - (start + from.offsetNs);
        long distanceNs = (from.distanceNs(start) + to.distanceNs(end)) / STEP_NS;
        if (lengthNs >= 0 && distanceNs < bestNs) {
          startNs = start + from.offsetNs;
          durationNs = lengthNs;
          bestNs = distanceNs;
        }
      }
    }
    return bestNs != Long.MAX_VALUE;
  }
}
