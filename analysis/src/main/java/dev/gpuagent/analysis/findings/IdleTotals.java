package dev.gpuagent.analysis.findings;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.analysis.Durations;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.TimeBins;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds up idle time by reason. */
final class IdleTotals {
  static final IdleTime.Reason UNKNOWN =
      new IdleTime.Reason(IdleTime.Cause.UNKNOWN, null, null, null, false);

  /** Lengths are kept to a few percent. */
  static final int BITS = 5;

  private static final int BINS = 256;
  private static final long WORTH_CHARTING_NS = 100_000;

  /** A class of lengths spans a factor of 8. The first two reach to about a millisecond. */
  private static final int SHORTEST_CLASS_BITS = 17;

  private static final int CLASSES = 5;

  private final Limits limits;
  private final Map<IdleTime.Reason, Sum> sums = new LinkedHashMap<>();
  private final List<Pieces> all = new ArrayList<>();
  private int sights;
  private int charted;

  /** From the first call to the last operation's end, summed over devices and processes. */
  long activeNs;

  private static final class Sum {
    final IdleTime.Reason reason;
    final Histogram lengths = new Histogram(BITS);
    final @Nullable Pieces[] byClass = new Pieces[2 * CLASSES];

    Sum(IdleTime.Reason reason) {
      this.reason = reason;
    }
  }

  IdleTotals(Limits limits) {
    this.limits = limits;
  }

  /** Takes a piece of a gap, which starts so far into the recording, and gives its like. */
  Pieces add(
      IdleTime.Reason reason, Place place, boolean handOver, long startNs, long nanoseconds) {
    boolean fits = sums.size() < limits.idleReasons() || sums.containsKey(reason);
    Sum sum = sums.computeIfAbsent(fits ? reason : UNKNOWN, Sum::new);
    int bits = Long.SIZE - Long.numberOfLeadingZeros(nanoseconds);
    int lengthClass =
        Math.max(0, Math.min(CLASSES - 1, Math.floorDiv(bits - SHORTEST_CLASS_BITS + 2, 3)));
    int index = lengthClass + (handOver ? CLASSES : 0);
    Pieces pieces = sum.byClass[index];
    if (pieces == null) {
      boolean inJava = sum.reason.cause() == IdleTime.Cause.JAVA_CODE;
      pieces = new Pieces(sum.reason, place, lengthClass < 2, handOver && inJava);
      sum.byClass[index] = pieces;
      all.add(pieces);
    }
    sum.lengths.add(nanoseconds);
    pieces.nanoseconds += nanoseconds;
    pieces.count++;
    if (pieces.overTime == null
        && pieces.nanoseconds >= WORTH_CHARTING_NS
        && charted < limits.charts()) {
      pieces.overTime = new TimeBins(0, BINS);
      charted++;
    }
    if (pieces.overTime != null) {
      pieces.overTime.spread(startNs, startNs + nanoseconds, 1);
    }
    return pieces;
  }

  /** Past the limit, a new stack keeps its state and its line. */
  void see(Pieces pieces, Pieces.Sight sight, long weight) {
    int before = pieces.weights.size();
    boolean whole = sights < limits.stacks() / 2 || pieces.weights.containsKey(sight);
    Place place = sights < limits.stacks() ? sight.place() : Place.UNKNOWN;
    pieces.see(whole ? sight : new Pieces.Sight(sight.state(), CallPath.NONE, place), weight);
    sights += pieces.weights.size() - before;
  }

  /** The time that a finding may promise. Waiting for work goes to none. */
  Map<Pieces, Long> whileRunning() {
    Map<Pieces, Long> times = new LinkedHashMap<>();
    all.forEach(pieces -> times.put(pieces, pieces.workingNs()));
    return times;
  }

  /** All of it, with no cause. */
  List<IdleTime> unexplained() {
    long ns = all.stream().mapToLong(pieces -> pieces.nanoseconds).sum();
    long count = all.stream().mapToLong(pieces -> pieces.count).sum();
    Map<CallPath, Long> stacks = Map.of(CallPath.NONE, ns);
    return ns == 0
        ? List.of()
        : List.of(
            new IdleTime(UNKNOWN, ns, count, (double) ns, (double) ns, stacks, List.of(), null));
  }

  List<IdleTime> longestFirst() {
    List<IdleTime> times = new ArrayList<>();
    for (Sum sum : sums.values()) {
      List<Pieces> its = Arrays.stream(sum.byClass).filter(Objects::nonNull).toList();
      for (StackSample.State state : StackSample.State.values()) {
        if (its.stream().anyMatch(pieces -> pieces.timeIn(state) > 0)) {
          times.add(partIn(state, sum, its));
        }
      }
    }
    times.sort(Comparator.comparingLong(IdleTime::nanoseconds).reversed());
    return times;
  }

  private static IdleTime partIn(StackSample.State state, Sum sum, List<Pieces> its) {
    long nanoseconds = 0;
    double count = 0;
    Map<CallPath, Long> stacks = new HashMap<>();
    HotLines lines = new HotLines();
    TimeBins overTime = null;
    for (Pieces pieces : its) {
      double share = (double) pieces.timeIn(state) / pieces.nanoseconds;
      nanoseconds += pieces.timeIn(state);
      count += pieces.countIn(state);
      addStacks(pieces, state, stacks);
      if (sum.reason.cause() == IdleTime.Cause.JAVA_CODE) {
        lines.add(pieces, Set.of(state), 1);
      }
      if (pieces.overTime != null && share > 0) {
        overTime = overTime == null ? new TimeBins(0, BINS) : overTime;
        overTime.add(pieces.overTime, share);
      }
    }
    Durations lengths = new Durations(sum.lengths);
    double weight =
        (double) its.stream().mapToLong(pieces -> pieces.count).sum()
            * nanoseconds
            / its.stream().mapToLong(pieces -> pieces.nanoseconds).sum();
    return new IdleTime(
        switch (state) {
          case RUNNING -> sum.reason;
          case NATIVE -> sum.reason.inNativeCodeOf(Pieces.chiefLibrary(its));
          case WAITING -> sum.reason.because(IdleTime.Cause.WAITING_FOR_WORK);
          case AGENT -> sum.reason.because(IdleTime.Cause.PROFILER);
        },
        nanoseconds,
        Math.max(1, Math.round(count)),
        weight * requireNonNull(lengths.percentile(10)),
        weight * requireNonNull(lengths.percentile(90)),
        stacks,
        lines.lines(),
        overTime);
  }

  private static void addStacks(
      Pieces pieces, StackSample.State state, Map<CallPath, Long> stacks) {
    long leftNs = pieces.timeIn(state);
    CallPath last = CallPath.NONE;
    for (Map.Entry<Pieces.Sight, Long> seen : pieces.weights.entrySet()) {
      long nanoseconds = Math.min(leftNs, pieces.timeOf(seen.getValue()));
      if (seen.getKey().state() == state && nanoseconds > 0) {
        last = seen.getKey().path();
        stacks.merge(last, nanoseconds, Long::sum);
        leftNs -= nanoseconds;
      }
    }
    // What rounding left, or all of it if there were no samples.
    if (leftNs > 0) {
      stacks.merge(last, leftNs, Long::sum);
    }
  }
}
