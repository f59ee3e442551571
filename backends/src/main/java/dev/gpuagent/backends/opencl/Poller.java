package dev.gpuagent.backends.opencl;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.RecordQueue;
import dev.gpuagent.recorder.RecordSink;
import dev.gpuagent.recorder.Records;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Asks which commands have finished. It never waits for one, and sets no callback. */
final class Poller implements DeviceTimer {
  private static final int BATCH = 256;
  private static final int BATCHES_A_POLL = 32;

  /** How often to look past an unfinished command on a queue that runs out of order. */
  private static final long SWEEP_PERIOD_NS = 100_000_000;

  /** How long a stop waits for the last fences of a detour, in order to leave none behind. */
  private static final long FENCE_WAIT_NS = 500_000_000;

  private final RecordSink sink;
  private final Queues queues;
  private final Map<Integer, RecordQueue> byLane = new LinkedHashMap<>();
  private final EventBatch events = new EventBatch(BATCH);
  private final CommandTimes times;
  private final Records records = new Records(BATCH);
  private final FlatRecord record = new FlatRecord();
  private long sweptNs = System.nanoTime();
  private volatile boolean hasRoom = true;

  Poller(RecordSink sink, Queues queues) {
    this.sink = sink;
    this.queues = queues;
    times = new CommandTimes(sink.faults);
  }

  /** Whether a command that is posted now can wait for its time. Any thread may ask. */
  boolean hasRoom() {
    return hasRoom;
  }

  @Override
  public void accept(Records calls, int from, int to) {
    RecordQueue queue = byLane.get(calls.lane(from));
    if (queue == null) {
      queue = sink.newQueue();
      byLane.put(calls.lane(from), queue);
    }
    if (!sink.hold(calls, from, to, queue)) {
      for (int i = from; i < to; i++) {
        abandon(calls.get(i, record));
        sink.addUntimed(record, CROWDED_OUT);
      }
    }
  }

  @Override
  public boolean poll(boolean hurry) {
    long nowNs = System.nanoTime();
    boolean sweep = hurry || nowNs - sweptNs > SWEEP_PERIOD_NS;
    int batchesLeft = BATCHES_A_POLL;
    int held = 0;
    for (Iterator<Map.Entry<Integer, RecordQueue>> each = byLane.entrySet().iterator();
        each.hasNext(); ) {
      Map.Entry<Integer, RecordQueue> lane = each.next();
      RecordQueue queue = lane.getValue();
      // A queue that stands still is the usual case, and costs one look.
      for (int most = 1; finishFirst(queue, most) && batchesLeft > 0; most = BATCH) {
        batchesLeft -= most / BATCH;
      }
      if (sweep && !ClQueue.isInOrder(lane.getKey())) {
        sweep(queue);
      }
      held += queue.footprint();
      if (queue.size() == 0) {
        each.remove();
      }
    }
    HeldEvents.releaseFinished(events, BATCH / 4);
    sweptNs = sweep ? nowNs : sweptNs;
    if (hasRoom != (held < sink.maxHeld())) {
      hasRoom = held < sink.maxHeld();
    }
    return batchesLeft == 0;
  }

  @Override
  public boolean isBusy() {
    return !byLane.isEmpty();
  }

  @Override
  public boolean isSettled(long timeNs) {
    return byLane.values().stream()
        .allMatch(queue -> queue.peek(records, 1) == 0 || records.startNs(0) > timeNs);
  }

  @Override
  public void close(boolean exiting) {
    for (RecordQueue queue : byLane.values()) {
      sweep(queue);
      while (queue.peek(records, 1) > 0) {
        queue.drop(1);
        records.get(0, record);
        if (!exiting) {
          abandon(record);
        }
        sink.addUntimed(record, UNFINISHED);
      }
    }
    if (!exiting) {
      queues.close();
      for (long startNs = System.nanoTime();
          !(queues.areDetoursOver() && HeldEvents.isEmpty())
              && System.nanoTime() - startNs < FENCE_WAIT_NS;
          OwnThreads.pause(FENCE_WAIT_NS / 500)) {
        HeldEvents.releaseFinished(events, Integer.MAX_VALUE);
      }
    }
  }

  @Override
  public void abandon(FlatRecord call) {
    if (call.callKind == CallKind.COPY) {
      HeldEvents.add(call.event);
    } else {
      Command.release(call.marker, call.event);
    }
  }

  /** RecordSink the oldest commands that are over, and tells whether that was as many as it may. */
  private boolean finishFirst(RecordQueue queue, int most) {
    int over = events.read(load(queue, most), true);
    queue.drop(over);
    finish(0, over);
    events.release(over);
    return over == most;
  }

  /** Goes round the whole queue once, so that the unfinished commands keep their order. */
  private void sweep(RecordQueue queue) {
    for (int left = queue.size(); left > 0; left -= BATCH) {
      int count = events.read(load(queue, Math.min(left, BATCH)), false);
      queue.drop(count);
      for (int from = 0, to = 1; from < count; from = to++) {
        boolean over = events.status(from) <= Cl.COMPLETE;
        while (to < count && (events.status(to) <= Cl.COMPLETE) == over) {
          to++;
        }
        if (over) {
          finish(from, to);
        } else {
          accept(records, from, to);
        }
      }
      events.release(count);
    }
  }

  private int load(RecordQueue queue, int most) {
    int count = queue.peek(records, most);
    for (int i = 0; i < count; i++) {
      events.set(i, records.event(i));
    }
    return count;
  }

  private void finish(int from, int to) {
    int booked = from;
    for (int i = from; i < to; i++) {
      if (!time(i)) {
        sink.add(records, booked, i);
        booked = i + 1;
      }
    }
    sink.add(records, booked, to);
  }

  /** Gives a record its time, or else books it as untimed. A fault costs that record alone. */
  private boolean time(int index) {
    try {
      long marker = records.marker(index);
      int status = events.status(index);
      String untimedBecause =
          status == Cl.COMPLETE
              ? times.apply(events, records, index)
              : "the command failed on the device with " + ClErrors.name(status);
      Command.release(marker, 0);
      if (untimedBecause != null) {
        sink.addUntimed(records.get(index, record), untimedBecause);
      }
      return untimedBecause == null;
    } catch (RuntimeException | Error fault) {
      sink.faults.costly = fault;
      return false;
    }
  }
}
