package dev.gpuagent.recorder;

import dev.gpuagent.model.Event;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.StackSample;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Where every record ends up: in the summary's totals, and on the timeline or in the trace's
 * totals. Only the holder of the recorder's lock may use it.
 */
public final class RecordSink {
  /** Past this many, the oldest is taken to be forgotten, and its time is absent. */
  private static final int MAX_STOPWATCHES = 1024;

  public final Symbols symbols;
  public final Faults faults;
  public final Instances instances;
  public final Losses losses;
  private final RecordPool pool;
  private final Timeline timeline;
  private final Feed summary;
  private final Feeders feeders;
  private final int ringRecords;
  private final Records single = new Records(1);
  private final List<Stopwatch> stopwatches = new ArrayList<>();
  private final AtomicLong operations = new AtomicLong();

  /** Operations that were heard of by another way than a ring. Whoever hears of one adds it. */
  public long announced;

  RecordSink(
      Symbols symbols,
      Faults faults,
      RecordPool pool,
      Timeline timeline,
      Feed summary,
      Feeders feeders,
      Instances instances,
      Losses losses,
      int ringRecords) {
    this.instances = instances;
    this.losses = losses;
    this.symbols = symbols;
    this.faults = faults;
    this.pool = pool;
    this.timeline = timeline;
    this.summary = summary;
    this.feeders = feeders;
    this.ringRecords = ringRecords;
  }

  /** Takes records that are as complete as they will ever be. Either all are timed, or none is. */
  public void add(Records records, int from, int to) {
    if (from == to) {
      return;
    }
    try {
      timeline.add(records, from, to);
    } finally {
      summary.add(records, from, to);
    }
    feeders.note(records.thread(to - 1));
    if (records.isTimed(from)) {
      operations.lazySet(operations.get() + to - from);
      instances.add(records, from, to);
      for (int i = 0; i < stopwatches.size(); i++) {
        stopwatches.get(i).add(records, from, to);
      }
    }
  }

  public void add(FlatRecord record) {
    single.set(0, record);
    add(single, 0, 1);
  }

  /** Takes a call whose operation has no time. */
  public void addUntimed(FlatRecord record, String reason) {
    add(record);
    lose(Loss.Kind.UNTIMED, reason, 1, record);
  }

  public void lose(Loss.Kind kind, String reason, long count, @Nullable FlatRecord record) {
    if (record != null) {
      record.counted = true;
    } else if (kind.countsOperations()) {
      announced -= count;
    }
    losses.add(kind, reason, count, record);
  }

  public void drop(String reason, long count) {
    losses.add(Loss.Kind.DROPPED, reason, count);
  }

  void spoilStopwatches() {
    stopwatches.forEach(Stopwatch::spoil);
  }

  public RecordQueue newQueue() {
    return new RecordQueue(pool);
  }

  /**
   * Keeps records until their work is done, at the timeline's expense if need be. False if it
   * cannot.
   */
  public boolean hold(Records records, int from, int to, RecordQueue queue) {
    boolean room = timeline.makeRoom(to - from);
    if (room) {
      queue.add(records, from, to, 0);
    }
    return room;
  }

  /** How many records may be held, so that those still in the rings will find room too. */
  public int maxHeld() {
    return pool.limit() - ringRecords;
  }

  /** Takes what a back end holds elsewhere off the room for records, until the next call. */
  public void lend(long bytes) {
    pool.lend(bytes);
  }

  /** How many operations were timed so far. Any thread may ask. */
  public long operations() {
    return operations.get();
  }

  void add(Event event) {
    if (event instanceof StackSample sample) {
      timeline.samples.add(sample);
    } else {
      summary.add(event);
      timeline.rest.add(event);
    }
  }

  void start(Stopwatch stopwatch) {
    if (stopwatches.size() >= MAX_STOPWATCHES) {
      stopwatches.remove(0).spoil();
    }
    stopwatches.add(stopwatch);
  }

  void stop(Stopwatch stopwatch) {
    stopwatches.remove(stopwatch);
  }
}
