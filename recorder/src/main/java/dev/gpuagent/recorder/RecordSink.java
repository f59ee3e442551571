package dev.gpuagent.recorder;

import dev.gpuagent.model.Event;
import dev.gpuagent.model.Loss;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Where every record ends up: in the summary's totals, and on the timeline or in the trace's
 * totals. Any thread may use it. Its lock is never held across a call to a driver, or any I/O.
 */
public final class RecordSink {
  /** Past this many, the oldest is taken to be forgotten, and its time is absent. */
  private static final int MAX_STOPWATCHES = 1024;

  public final Symbols symbols;
  public final Faults faults;
  public final Instances instances;
  public final Losses losses;

  /** From when the program's threads go on unseen, after a stop or while it exits. */
  public volatile long cutOffNs = Long.MAX_VALUE;

  /** Whether that was a stop, so that tasks which wait may still run. */
  public volatile boolean programGoesOn;

  final Lock lock;
  final RecordPool pool;
  final Timeline timeline;
  final Feed summary;
  final RequestNames names = new RequestNames();
  final UnnamedRecords unnamed;
  final Feeders feeders = new Feeders();

  /** How many calls all timers hold. */
  volatile int waiting;

  /** How many they have let go of. */
  volatile long released;

  /** The calls that ended before this time have all left their rings. */
  volatile long takenUntilNs = Long.MIN_VALUE;

  private final Records single = new Records(1);
  private final List<Stopwatch> stopwatches = new ArrayList<>();
  private final AtomicLong operations = new AtomicLong();
  private @Nullable Throwable faultHeeded;
  private long gapsHeeded;

  RecordSink(
      Lock lock,
      Symbols symbols,
      Faults faults,
      Budget budget,
      RecordPool pool,
      Timeline timeline,
      Feed summary) {
    this.lock = lock;
    this.symbols = symbols;
    this.faults = faults;
    this.pool = pool;
    this.timeline = timeline;
    this.summary = summary;
    instances = new Instances(this, budget);
    unnamed = new UnnamedRecords(this, budget);
    losses = new Losses(budget, symbols, instances);
  }

  /** Takes records that are as complete as they will ever be. Either all are timed, or none is. */
  public void add(Records records, int from, int to) {
    if (from == to) {
      return;
    }
    lock.lock();
    try {
      instances.add(records, from, to);
      if (instances.hasRequests) {
        unnamed.add(records, from, to);
      } else {
        pass(records, from, to);
      }
      if (records.form(to - 1) != FlatRecord.Form.RANGE) {
        feeders.note(records.thread(to - 1));
      }
      if (records.isTimed(from)) {
        operations.lazySet(operations.get() + to - from);
        for (int i = 0; i < stopwatches.size(); i++) {
          stopwatches.get(i).add(records, from, to);
        }
      }
    } finally {
      lock.unlock();
    }
  }

  public void add(FlatRecord record) {
    lock.lock();
    try {
      single.set(0, record);
      add(single, 0, 1);
    } finally {
      lock.unlock();
    }
  }

  /** Takes a call that came through a ring, and whose operation has no time. */
  public void addUntimed(FlatRecord record, String reason) {
    record.counted = true;
    add(record);
    losses.add(Loss.Kind.UNTIMED, reason, 1, record);
  }

  /** How many calls wait for the device. */
  public int waiting() {
    return waiting;
  }

  /** How many more can. */
  public int room() {
    return pool.limit() - waiting;
  }

  /** Takes what a timer holds elsewhere off the room for records, until the next call. */
  public void lend(long bytes) {
    pool.lend(bytes);
  }

  /** The timers have been given all calls that ended before this time. */
  public long takenUntilNs() {
    return takenUntilNs;
  }

  /** How many operations were timed so far. */
  public long operations() {
    return operations.get();
  }

  /** Takes records whose ranges are named. It needs the lock, as the next does. */
  void pass(Records records, int from, int to) {
    try {
      timeline.add(records, from, to);
    } finally {
      summary.add(records, from, to);
    }
  }

  /** Frees the pool for so many records. False if calls that wait for the device have the room. */
  boolean makeRoom(int count) {
    while (!timeline.makeRoom(count)) {
      if (!unnamed.freeRoom()) {
        return false;
      }
    }
    return true;
  }

  void add(Event event) {
    locked(
        () -> {
          summary.add(event);
          timeline.rest.add(event);
        });
  }

  /** Follows each poll of the timers, and their close. */
  void endStep(boolean closed) {
    locked(
        () -> {
          names.nowNs = timeline.tick();
          unnamed.endStep(closed);
          timeline.samples.decide(summary.busyByDevice, closed);
          instances.endStep(closed);
          Throwable fault = faults.costly;
          long gaps = losses.gaps();
          if (!Objects.equals(fault, faultHeeded) || gaps != gapsHeeded) {
            stopwatches.forEach(Stopwatch::spoil);
            faultHeeded = fault;
            gapsHeeded = gaps;
          }
          for (Loss loss; (loss = losses.next()) != null; ) {
            add(loss);
          }
        });
  }

  void start(Stopwatch stopwatch) {
    locked(
        () -> {
          if (stopwatches.size() >= MAX_STOPWATCHES) {
            stopwatches.remove(0).spoil();
          }
          stopwatches.add(stopwatch);
        });
  }

  void stop(Stopwatch stopwatch) {
    locked(() -> stopwatches.remove(stopwatch));
  }

  void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }
}
