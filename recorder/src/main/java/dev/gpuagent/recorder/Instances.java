package dev.gpuagent.recorder;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangeInstance;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the GPU time of each instance of a range, and passes it on once it is finished. Only the
 * public methods are for other threads than the lock's holder.
 */
public final class Instances {
  private static final int MAX_ID_LENGTH = 128;
  private static final int INSTANCE_BYTES = 160;

  private static final long FORGET_PERIOD_NS = 1_000_000_000;

  /** When room is short, one that has been idle for this long is taken to be forgotten. */
  private static final long FORGOTTEN_NS = 10_000_000_000L;

  /** Shared by all recordings, as a range may outlive one. */
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  private final int limit;
  private final Map<Integer, OpenInstance> byNumber = new ConcurrentHashMap<>();
  private final Queue<OpenInstance> released = new ConcurrentLinkedQueue<>();
  private final AtomicLong refused = new AtomicLong();
  private long forgotNs = System.nanoTime();

  Instances(Budget budget) {
    limit = budget.bytesFor(Budget.Share.INSTANCES) / INSTANCE_BYTES;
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

  /** Some of its work has no time, so it gets none, nor do those around it. */
  public void spoil(int number) {
    for (OpenInstance each = find(number); each != null; each = each.outer) {
      each.lacksWork = true;
    }
  }

  /** Whether it is still to get a time, with all work that is added until then. */
  public boolean isMeasuring(int number) {
    OpenInstance instance = find(number);
    return instance != null && !instance.lacksWork;
  }

  /** An instance waits for its own calls alone, so a queue that stands still holds up no other. */
  void beginWaiting(Records calls, int from, int to) {
    for (int index = from; index < to; index++) {
      for (OpenInstance each = find(calls.instance(index)); each != null; each = each.outer) {
        each.waiting++;
      }
    }
  }

  void endWaiting(Records calls, int count, boolean[] over) {
    for (int index = 0; index < count; index++) {
      for (OpenInstance each = find(over[index] ? calls.instance(index) : 0);
          each != null;
          each = each.outer) {
        if (--each.waiting == 0 && each.awaitsLastCall) {
          released.add(each);
        }
      }
    }
  }

  /**
   * At the timers' close, a range that is still open is no instance yet. Nor is one whose tasks go
   * on after a stop.
   */
  void endStep(boolean closed, RecordSink sink) {
    while (!released.isEmpty() && released.element().releasedNs < sink.takenUntilNs) {
      OpenInstance instance = released.remove();
      instance.awaitsLastCall = instance.waiting > 0;
      if (!instance.awaitsLastCall) {
        finish(instance, sink);
      }
    }
    if (closed) {
      byNumber.values().stream()
          .filter(instance -> instance.closed && !(sink.programGoesOn && instance.isHeld()))
          .toList()
          .forEach(instance -> finish(instance, sink));
    }
    long nowNs = System.nanoTime();
    if (byNumber.size() > limit / 2 && nowNs - forgotNs >= FORGET_PERIOD_NS) {
      forgotNs = nowNs;
      forgetIdle(nowNs - FORGOTTEN_NS, sink);
    }
    sink.losses.add(
        Loss.Kind.UNRECORDED,
        "instances of ranges that came while too many were unfinished",
        refused.getAndSet(0));
  }

  private @Nullable OpenInstance find(int number) {
    return number == 0 ? null : byNumber.get(number);
  }

  /** These are ranges that were never closed, or whose tasks never ran. */
  private void forgetIdle(long sinceNs, RecordSink sink) {
    for (OpenInstance instance : byNumber.values()) {
      if (instance.isHeld() && instance.latestNs < sinceNs) {
        instance.lacksWork = true;
        finish(instance, sink);
      }
    }
  }

  private void finish(OpenInstance instance, RecordSink sink) {
    if (byNumber.remove(instance.number) == null) {
      return;
    } else if (instance.lacksWork) {
      sink.losses.add(
          Loss.Kind.UNRECORDED,
          "instances of ranges that lack the time of some work, or never ended",
          1);
      return;
    }
    long count = Math.max(1, instance.repeats);
    Histogram time = new Histogram(Distribution.BITS);
    time.add(instance.gpuNs / count);
    Distribution one = time.toDistribution();
    Distribution times =
        new Distribution(
            one.minNs(),
            one.maxNs(),
            List.of(new Distribution.Bucket(one.buckets().get(0).nanoseconds(), count)));
    long startNs = instance.startNs;
    long endNs =
        instance.isHeld() ? instance.latestNs : Math.max(instance.latestNs, instance.releasedNs);
    sink.add(new InstanceTotals(instance.range, startNs, startNs, instance.gpuNs, times));
    if (instance.repeats == 0) {
      sink.add(new RangeInstance(instance.range, instance.id, startNs, endNs, instance.gpuNs));
    }
  }
}
