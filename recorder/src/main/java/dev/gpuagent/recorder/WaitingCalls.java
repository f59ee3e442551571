package dev.gpuagent.recorder;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;

/**
 * One timer's calls whose work is not over, by lane and outside the heap. They take their room from
 * the timeline. Any thread may add to them while the timer sweeps, even if that is stuck in a
 * driver.
 */
public final class WaitingCalls {
  /** The most records that a {@link Sweeper} gets at a time. */
  public static final int BATCH = 256;

  private final RecordSink sink;
  private final Map<Integer, RecordQueue> byLane = new ConcurrentHashMap<>();
  private final Records batch = new Records(BATCH);
  private final boolean[] over = new boolean[BATCH];
  private final AtomicLong arrived = new AtomicLong();
  private volatile int held;

  /**
   * Decides which calls wait no longer. They leave between its two steps, so that no fault can have
   * one reported twice. Both run without the lock, and may call a driver.
   */
  public interface Sweeper {
    /** Sets {@code over} for the first calls, and tells for how many. Too few end the sweep. */
    int pick(Records calls, int count, boolean[] over);

    void finish(Records calls, int count, boolean[] over);
  }

  public WaitingCalls(RecordSink sink) {
    this.sink = sink;
  }

  /** For {@link DeviceTimer#accept}. Gives the index of the first call that found no room. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock, as the next.
  public int hold(Records calls, int from, int to) {
    RecordQueue queue =
        byLane.computeIfAbsent(calls.lane(from), unused -> new RecordQueue(sink.pool));
    int end = from + Math.max(0, Math.min(to - from, sink.room()));
    arrived.addAndGet(end - from);
    sink.makeRoom(end - from);
    queue.add(calls, from, end, 0);
    sink.waiting += end - from;
    held += end - from;
    sink.instances.beginWaiting(calls, from, end);
    return end;
  }

  public Set<Integer> lanes() {
    return byLane.keySet();
  }

  public boolean isEmpty() {
    return held == 0;
  }

  /** How many calls it has ever held. */
  public long arrived() {
    return arrived.get();
  }

  /** The start of the oldest call that waits on one of these lanes, or Long.MAX_VALUE. */
  public long oldestNs(IntPredicate lanes) {
    long oldestNs = Long.MAX_VALUE;
    sink.lock.lock();
    try {
      for (Map.Entry<Integer, RecordQueue> lane : byLane.entrySet()) {
        if (lanes.test(lane.getKey()) && lane.getValue().peek(batch, 1) > 0) {
          oldestNs = Math.min(oldestNs, batch.startNs(0));
        }
      }
    } finally {
      sink.lock.unlock();
    }
    return oldestNs;
  }

  /** Goes through a lane from its oldest call, and tells how many were picked from. */
  public int sweep(int lane, int most, Sweeper sweeper) {
    RecordQueue queue = byLane.get(lane);
    int done = 0;
    // A lane that stands still is the usual case, and costs one look.
    for (int cursor = RecordPool.NONE, wanted = 1; queue != null && done < most; wanted = BATCH) {
      int picked = sweeper.pick(batch, peek(lane, queue, cursor, wanted), over);
      cursor = picked == 0 ? cursor : remove(queue, cursor, picked);
      sweeper.finish(batch, picked, over);
      done += picked;
      if (picked < wanted) {
        break;
      }
    }
    return done;
  }

  private int peek(int lane, RecordQueue queue, int cursor, int most) {
    sink.lock.lock();
    try {
      if (queue.size() == 0) {
        byLane.remove(lane, queue);
      }
      return queue.peekAfter(cursor, batch, most);
    } finally {
      sink.lock.unlock();
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  private int remove(RecordQueue queue, int cursor, int count) {
    sink.lock.lock();
    try {
      int before = sink.pool.used;
      int next = queue.remove(cursor, count, over);
      sink.waiting -= before - sink.pool.used;
      held -= before - sink.pool.used;
      sink.released += before - sink.pool.used;
      sink.instances.endWaiting(batch, count, over);
      return next;
    } finally {
      sink.lock.unlock();
    }
  }
}
