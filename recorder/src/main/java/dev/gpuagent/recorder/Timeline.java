package dev.gpuagent.recorder;

import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.TimelineGap;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finished records on their way to the trace. One that cannot wait any longer is omitted: it goes
 * into the totals of {@link #rest}, so the trace's figures stay the same.
 */
public final class Timeline {
  private static final int BATCH = 512;

  /** Fewer records than this are written in a moment, however long they have waited. */
  private static final int SMALL_BACKLOG = 4096;

  /** So that a killed run lacks at most a second. */
  private static final long MAX_WAIT_NS = 900_000_000;

  // The exit has little time to draw findings: from all records if they are few, else the latest.
  private static final int FEW_RECORDS = 32_768;
  private static final int LATEST_RECORDS = 8192;

  /** And from the first ones, which tell what came before the first operation. */
  private static final int FIRST_RECORDS = 512;

  /** All else that the trace must hold. */
  public final Feed rest;

  final IdleSamples samples = new IdleSamples();

  private final Lock lock;
  private final Symbols symbols;
  private final RecordPool pool;
  private final boolean on;
  private final RecordQueue backlog;

  /** Records that have left the backlog, while no one needs their room. */
  private final RecordQueue recent;

  private final long originNs = System.nanoTime();
  private final Records outgoing = new Records(BATCH);
  private final Records omitted = new Records(2 * RecordPool.BLOCK_RECORDS);
  private final Expander expander;
  private final Records first = new Records(FIRST_RECORDS);
  private int firstCount;
  private boolean workBegan;

  // For the trace's thread alone: how far it has come with the outgoing records, and the hole
  // before them.
  private int outgoingCount;
  private int next;
  private @Nullable TimelineGap hole;
  private final Deque<StackSample> outgoingSamples = new ArrayDeque<>();

  private long nowNs = originNs;
  private boolean forgotAny;
  private long forgotten;
  private long holeStartNs = Long.MAX_VALUE;
  private long holeEndNs = Long.MIN_VALUE;
  private long holeOperations;
  private @Nullable TimelineGap late;

  Timeline(Lock lock, Symbols symbols, RecordPool pool, Feed rest, boolean on) {
    this.lock = lock;
    this.symbols = symbols;
    this.pool = pool;
    this.rest = rest;
    this.on = on;
    rest.keepsTimeline = on;
    backlog = new RecordQueue(pool);
    recent = new RecordQueue(pool);
    expander = new Expander(symbols);
  }

  /**
   * Hands over the next records, and tells whether more are waiting. If the sink throws, the next
   * call goes on with the same record. For the trace's thread, as the next.
   */
  public boolean take(EventSink sink) {
    deliver(sink);
    boolean more;
    lock.lock();
    try {
      tick();
      while (backlog.size() > SMALL_BACKLOG && nowNs - backlog.oldestNs() > MAX_WAIT_NS) {
        omitOldest();
      }
      hole = backlog.size() > 0 ? takeHole() : null;
      samples.moveUnwrittenTo(outgoingSamples);
      outgoingCount = retire(outgoing);
      next = 0;
      more = backlog.size() > 0;
    } finally {
      lock.unlock();
    }
    deliver(sink);
    return more;
  }

  /** Hands over the totals of what was omitted, and all else but records. */
  public void takeRest(EventSink sink) {
    deliver(sink);
    lock.lock();
    try {
      hole = takeHole();
    } finally {
      lock.unlock();
    }
    deliver(sink);
    rest.take(sink);
  }

  private void deliver(EventSink sink) {
    rest.announceDevices(sink);
    if (hole != null) {
      sink.accept(hole);
      hole = null;
    }
    while (!outgoingSamples.isEmpty()) {
      sink.accept(outgoingSamples.element());
      outgoingSamples.remove();
    }
    while (next < outgoingCount) {
      next = expander.expand(outgoing, next, outgoingCount, sink);
    }
  }

  /** Gives up on the records that wait. */
  public void omitBacklog() {
    lock.lock();
    try {
      while (backlog.size() > 0) {
        omitOldest();
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Hands over the first and the latest records of a recording that has ended, until the deadline
   * at most. Any that the trace has not taken yet are omitted.
   */
  public void replayLatest(EventSink sink, long deadlineNs) {
    omitBacklog();
    Expander own = new Expander(symbols);
    Records records = new Records(BATCH);
    // Nothing else uses the pool any more, so this needs no lock.
    samples.latest.forEach(sink::accept);
    Stream.ofNullable(late).forEach(sink::accept);
    int early = (int) Math.min(firstCount, forgotten);
    for (int index = 0; index < early; ) {
      index = own.expand(first, index, early, sink);
    }
    if (forgotAny && recent.peek(records, 1) > 0) {
      long fromNs = early > 0 ? first.latestNs(early - 1) + 1 : originNs;
      sink.accept(new TimelineGap(fromNs, records.latestNs(0), 0));
    }
    while (recent.size() > 0 && System.nanoTime() - deadlineNs < 0) {
      int count = recent.peek(records, BATCH);
      recent.drop(count);
      for (int index = 0; index < count; ) {
        index = own.expand(records, index, count, sink);
      }
    }
  }

  /** Reads the clock, which is too dear to do for each record. */
  long tick() {
    nowNs = System.nanoTime();
    return nowNs;
  }

  void add(Records records, int from, int to) {
    if (on && !records.isSummed(from) && makeRoom(to - from)) {
      backlog.add(records, from, to, nowNs);
      for (int i = from; i < to && !workBegan && firstCount < FIRST_RECORDS; i++) {
        records.copyTo(i, first, firstCount++);
        workBegan = records.isTimed(i);
      }
      if (backlog.size() >= Math.min(SMALL_BACKLOG, pool.limit() / 8)) {
        rest.wake();
      }
    } else {
      forgotAny = true;
      omit(records, from, to);
    }
  }

  /** Takes records that will come as totals. */
  void leaveOut(Records records, int from, int to) {
    forgotAny = true;
    widenHole(records, from, to);
  }

  /** Calls of that time will come out of order, so that findings must take it for unseen. */
  void comesLate(long fromNs, long toNs) {
    holeStartNs = Math.min(holeStartNs, fromNs);
    holeEndNs = Math.max(holeEndNs, toNs);
    late =
        late == null
            ? new TimelineGap(fromNs, toNs, 0)
            : new TimelineGap(Math.min(fromNs, late.startNs()), Math.max(toNs, late.endNs()), 0);
  }

  /** Frees the pool for so many records. False if the timeline has not enough to give. */
  boolean makeRoom(int count) {
    while (pool.room() < count && recent.size() + backlog.size() > 0) {
      if (recent.size() == 0) {
        omitOldest();
      }
      forget(Math.min(recent.size(), omitted.capacity()));
    }
    return pool.room() >= count;
  }

  private void omitOldest() {
    omit(omitted, 0, retire(omitted));
  }

  /**
   * Moves the oldest of the backlog into {@code records} and to the recent ones, and counts them.
   */
  private int retire(Records records) {
    int count = backlog.peek(records, records.capacity());
    if (recent.size() + count > (forgotAny ? LATEST_RECORDS : FEW_RECORDS)) {
      forget(recent.size() + count - LATEST_RECORDS);
    }
    // Last, so that a fault before it loses nothing.
    backlog.moveTo(recent, count);
    return count;
  }

  private void forget(int count) {
    recent.drop(count);
    forgotten += count;
    forgotAny = true;
  }

  private void omit(Records records, int from, int to) {
    rest.add(records, from, to);
    widenHole(records, from, to);
  }

  private void widenHole(Records records, int from, int to) {
    for (int i = from; i < to; i++) {
      holeStartNs = Math.min(holeStartNs, records.startNs(i));
      holeEndNs = Math.max(holeEndNs, records.latestNs(i));
      holeOperations += records.isTimed(i) ? 1 : 0;
    }
  }

  private @Nullable TimelineGap takeHole() {
    TimelineGap taken =
        holeStartNs > holeEndNs ? null : new TimelineGap(holeStartNs, holeEndNs, holeOperations);
    holeStartNs = Long.MAX_VALUE;
    holeEndNs = Long.MIN_VALUE;
    holeOperations = 0;
    return taken;
  }
}
