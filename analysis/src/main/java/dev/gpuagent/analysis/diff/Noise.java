package dev.gpuagent.analysis.diff;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Tells how much slower operations have become, as far as that stands out from the noise. */
final class Noise {
  /** The chance of a false alarm that all the comparisons of two runs share. */
  private static final double RISK = 0.002;

  /** So many operations have a spread that can be measured, and so many a mean. */
  private static final int SOME = 10;

  static final int MANY = 30;
  private static final double TRIMMED = 0.2;

  // What may hold one operation up, even if nothing did in these runs.
  private static final double LEAST_STALL_NS = 10e3;
  private static final double GPU_STALL_NS = 5e6;
  private static final double HOST_STALL_NS = 10e6;

  /**
   * The time of one operation in both runs.
   *
   * @param factor by which it surely changed
   */
  record Speed(double beforeNs, double afterNs, double factor) {}

  private record Stall(double usualNs, double ns, boolean onHost) {}

  private final Gate gate;
  private final double risk;
  private final List<Stall> stalls = new ArrayList<>();

  /** Takes the batches of both runs. */
  Noise(Gate gate, List<Batch> all) {
    this.gate = gate;
    risk = RISK / Math.max(1, all.size() / 2.0);
    for (Batch batch : all) {
      Times times = batch.times();
      if (times.count >= SOME) {
        stalls.add(
            new Stall(
                times.percentile(50),
                times.slowest() - times.percentile(90),
                batch.exposure().onHost()));
      }
    }
  }

  /** Each way of looking sees a change that the others miss, so the largest counts. */
  Speed compare(Batch earlier, Batch later) {
    Exposure exposure = later.exposure();
    List<Speed> speeds = bySpread(earlier.times(), later.times(), exposure);
    speeds.add(inAll(earlier.times(), later.times(), exposure));
    return largest(speeds);
  }

  /** For times that are ratios, to which no stall can be compared. */
  double compare(Times earlier, Times later, Exposure exposure) {
    List<Speed> speeds = bySpread(earlier, later, exposure);
    return speeds.isEmpty() ? 1 : largest(speeds).factor;
  }

  private static Speed largest(List<Speed> speeds) {
    return speeds.stream().max(Comparator.comparingDouble(Speed::factor)).orElseThrow();
  }

  private List<Speed> bySpread(Times before, Times after, Exposure exposure) {
    boolean onHost = exposure.onHost();
    List<Speed> speeds = new ArrayList<>();
    long fewer = Math.min(before.count, after.count);
    if (fewer >= SOME) {
      speeds.add(inTheFastest(before, after, exposure));
    }
    if (fewer >= SOME && !onHost) {
      speeds.add(inTheMean(before, after, TRIMMED));
    }
    if (fewer >= MANY) {
      speeds.add(onHost ? inMost(before, after, exposure) : inTheMean(before, after, 0));
    }
    return speeds;
  }

  /**
   * Noise only adds time, so the fastest operations have the least of it. If the runs were alike,
   * it would be unlikely that many of the fastest all came from the earlier one.
   */
  private Speed inTheFastest(Times before, Times after, Exposure exposure) {
    long rank = -1;
    for (double chance = 1; chance > risk && rank < before.count; ) {
      rank++;
      chance *= (double) (before.count - rank) / (double) (before.count + after.count - rank);
    }
    double sure = rank < before.count ? after.at(0) / before.at(rank) : 0;
    return speed(before.percentile(10), after.percentile(10), sure, exposure);
  }

  private Speed inTheMean(Times before, Times after, double trimmed) {
    long cutBefore = (long) (trimmed * (double) before.count);
    long cutAfter = (long) (trimmed * (double) after.count);
    Times.Mean earlier = before.trimmedMean(cutBefore, cutBefore);
    Times.Mean later = after.trimmedMean(cutAfter, cutAfter);
    double freedom = 2 * (1 - 2 * trimmed) * (double) Math.min(before.count, after.count) - 2;
    // Wallace's bound on Student's t.
    double errors = Math.sqrt(freedom * Math.expm1(-2 * Math.log(risk) / freedom));
    double sureNs = later.ns() - errors * Math.sqrt(earlier.variance() + later.variance());
    return speed(earlier.ns(), later.ns(), sureNs / earlier.ns(), Exposure.NONE);
  }

  /** On a host the slow operations are those that lost their core, so the mean tells nothing. */
  private Speed inMost(Times before, Times after, Exposure exposure) {
    double medianNs = after.percentile(50);
    return speed(
        before.percentile(50), medianNs, after.percentile(25) / before.percentile(90), exposure);
  }

  /** The only way for a few operations: each is slower, by more than stalls could explain. */
  private Speed inAll(Times before, Times after, Exposure exposure) {
    boolean onHost = exposure.onHost();
    double medianNs = before.percentile(50);
    double highNs = 2 * medianNs - before.at(0);
    double sureNs = after.at(0);
    if (sureNs > highNs) {
      sureNs -= stallNs(medianNs, onHost) / Math.pow(onHost ? 2 : 4, (double) after.count - 1);
    }
    return speed(medianNs, after.percentile(50), sureNs / highNs, exposure);
  }

  private double stallNs(double usualNs, boolean onHost) {
    double seenNs =
        stalls.stream()
            .filter(stall -> stall.onHost == onHost)
            .mapToDouble(stall -> stall.ns * (onHost ? 1 : Math.min(1, usualNs / stall.usualNs)))
            .max()
            .orElse(0);
    double assumedNs =
        onHost ? HOST_STALL_NS + 3 * usualNs : LEAST_STALL_NS + Math.min(GPU_STALL_NS, 2 * usualNs);
    return Math.max(assumedNs, 2 * seenNs);
  }

  /** Growth counts as over the limit if it is, and is surely over half of it. */
  private Speed speed(double beforeNs, double afterNs, double sure, Exposure exposure) {
    double slack = gate.factor() / (1 + gate.percent() / 200);
    double seen = afterNs / beforeNs;
    return new Speed(
        beforeNs,
        afterNs,
        seen < 1
            ? Math.min(1, seen * exposure.sway())
            : Math.min(seen, Math.max(1, slack * sure / exposure.sway())));
  }
}
