package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the GPU time of each instance of a range. A finished one leaves only its time, and its id
 * if it is among the slowest. Only {@link #open} is for other threads than the lock's holder.
 */
public final class Instances {
  private static final int MAX_ID_LENGTH = 128;

  /** Ranges that are told apart in one period. */
  private static final int MAX_RANGES = 100;

  private static final long PERIOD_NS = 1_000_000_000;
  private static final long MARK_PERIOD_NS = 50_000_000;

  /** When room is short, one that has been idle for this long is taken to be forgotten. */
  private static final long FORGOTTEN_NS = 10_000_000_000L;

  /** Shared by all recordings, as a range may outlive one. */
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  /** Calls from before this time have all been posted. The native door posts them late. */
  public long postedUntilNs = Long.MAX_VALUE;

  private final int limit;
  private final Map<Integer, OpenInstance> byNumber = new ConcurrentHashMap<>();
  private final Queue<OpenInstance> released = new ConcurrentLinkedQueue<>();
  private final AtomicLong refused = new AtomicLong();
  private final Map<String, Finished> finished = new LinkedHashMap<>();
  private long incomplete;
  private long emittedNs = System.nanoTime();
  private long markNs = emittedNs;

  /** The steps until the rings hold nothing from before the mark; negative if there is no mark. */
  private int stepsToMark = -1;

  private static final class Finished {
    final Histogram times = new Histogram(Distribution.BITS);
    final List<RangeInstance> slowest = new ArrayList<>();
    long gpuNs;
    long firstNs = Long.MAX_VALUE;
    long lastNs = Long.MIN_VALUE;
  }

  Instances(Budget budget) {
    limit = budget.instances();
  }

  public boolean isFull() {
    return byNumber.size() >= limit;
  }

  /** Takes over the caller's hold on {@code outer}, unless there is no room and it gives null. */
  public @Nullable OpenInstance open(
      String range, String id, long startNs, @Nullable OpenInstance outer) {
    if (isFull()) {
      refused.incrementAndGet();
      return null;
    }
    String cut = id.length() > MAX_ID_LENGTH ? id.substring(0, MAX_ID_LENGTH) : id;
    OpenInstance instance =
        new OpenInstance(NUMBERS.addAndGet(2) | 1, range, cut, startNs, outer, released);
    byNumber.put(instance.number, instance);
    return instance;
  }

  /** Takes timed records. */
  void add(Records records, int from, int to) {
    OpenInstance innermost = null;
    for (int index = from; index < to; index++) {
      int number = records.instance(index);
      if (number != 0) {
        innermost = innermost != null && innermost.number == number ? innermost : find(number);
        for (OpenInstance each = innermost; each != null; each = each.outer) {
          each.gpuNs += records.durationNs(index);
          each.latestNs = Math.max(each.latestNs, records.latestNs(index));
        }
      }
    }
  }

  /** Some of the record's work has no time, so its instances get none. */
  void spoil(int number) {
    for (OpenInstance each = find(number); each != null; each = each.outer) {
      each.lacksWork = true;
    }
  }

  /** Whether {@link #mark} should precede this step. */
  boolean wantsMark() {
    return stepsToMark < 0
        && !released.isEmpty()
        && (byNumber.size() > limit / 4 || System.nanoTime() - markNs > MARK_PERIOD_NS);
  }

  /** Notes the time, and how many steps will take in what the rings hold now. */
  void mark(long nowNs, int steps) {
    markNs = Math.min(nowNs, postedUntilNs);
    stepsToMark = steps;
  }

  /** Follows each step. The test tells whether the back ends have booked the work before a time. */
  void stepDone(LongPredicate isSettled, RecordSink sink) {
    stepsToMark -= stepsToMark > 0 ? 1 : 0;
    if (stepsToMark == 0 && isSettled.test(markNs)) {
      stepsToMark = -1;
      while (!released.isEmpty() && released.element().releasedNs < markNs) {
        finish(released.remove());
      }
    }
    long nowNs = System.nanoTime();
    if (nowNs - emittedNs >= PERIOD_NS) {
      emittedNs = nowNs;
      if (byNumber.size() > limit / 2) {
        forgetIdle(nowNs - FORGOTTEN_NS);
      }
      emit(sink);
    }
  }

  /** Follows the back ends' close. A range that is still open is no instance yet. */
  void close(RecordSink sink) {
    byNumber.values().stream().filter(instance -> instance.closed).toList().forEach(this::finish);
    emit(sink);
  }

  private @Nullable OpenInstance find(int number) {
    return number == 0 ? null : byNumber.get(number);
  }

  /** These are ranges that were never closed, or whose tasks never ran. */
  private void forgetIdle(long sinceNs) {
    for (OpenInstance instance : byNumber.values()) {
      if (instance.isHeld() && instance.latestNs < sinceNs) {
        instance.lacksWork = true;
        finish(instance);
      }
    }
  }

  private void finish(OpenInstance instance) {
    if (byNumber.remove(instance.number) == null) {
      return;
    } else if (instance.lacksWork) {
      incomplete++;
      return;
    }
    String range =
        finished.size() < MAX_RANGES || finished.containsKey(instance.range)
            ? instance.range
            : Text.OTHERS;
    Finished sums = finished.computeIfAbsent(range, unused -> new Finished());
    sums.times.add(instance.gpuNs);
    sums.gpuNs += instance.gpuNs;
    sums.firstNs = Math.min(sums.firstNs, instance.startNs);
    sums.lastNs = Math.max(sums.lastNs, instance.startNs);
    long endNs =
        instance.isHeld() ? instance.latestNs : Math.max(instance.latestNs, instance.releasedNs);
    new RangeInstance(range, instance.id, instance.startNs, endNs, instance.gpuNs)
        .rankIn(sums.slowest);
  }

  private void emit(RecordSink sink) {
    for (String range : List.copyOf(finished.keySet())) {
      Finished sums = requireNonNull(finished.remove(range));
      sink.add(
          new InstanceTotals(
              range, sums.firstNs, sums.lastNs, sums.gpuNs, sums.times.toDistribution()));
      sums.slowest.forEach(sink::add);
    }
    long lacking = incomplete;
    incomplete = 0;
    sink.losses.add(
        Loss.Kind.UNRECORDED,
        "instances of ranges that lack the time of some work, or never ended",
        lacking);
    sink.losses.add(
        Loss.Kind.UNRECORDED,
        "instances of ranges that came while too many were unfinished",
        refused.getAndSet(0));
  }
}
