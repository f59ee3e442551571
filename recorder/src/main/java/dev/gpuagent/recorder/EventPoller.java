package dev.gpuagent.recorder;

import dev.gpuagent.recorder.WaitingCalls.Sweeper;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Times work by the driver's events that its records hold. It asks which are over: waiting for one,
 * or setting a callback, would change the program's timing.
 */
public abstract class EventPoller implements DeviceTimer {
  private static final int CALLS_A_POLL = 8192;

  /** How often to look past unfinished work on a lane that runs out of order. */
  private static final long SWEEP_PERIOD_NS = 100_000_000;

  protected final RecordSink sink;
  protected final WaitingCalls calls;
  private final FlatRecord accepted = new FlatRecord();
  private final FlatRecord finished = new FlatRecord();
  private final Sweeper untilUnfinished = new Pass(true);
  private final Sweeper all = new Pass(false);
  private long sweptNs = System.nanoTime();
  private long arrivedAtSweep;

  protected EventPoller(RecordSink sink) {
    this.sink = sink;
    calls = new WaitingCalls(sink);
  }

  /** The lane of a queue. It is odd if the queue runs out of order. */
  public static int lane(int serial, boolean inOrder) {
    return serial << 1 | (inOrder ? 0 : 1);
  }

  public static boolean isInOrder(int lane) {
    return (lane & 1) == 0;
  }

  /**
   * Asks the driver which of the calls' work is over, and tells how many it asked for: all, or with
   * {@code untilUnfinished}, those before the first that is not.
   */
  protected abstract int read(Records batch, int count, boolean untilUnfinished, boolean[] over);

  /** Gives a call whose work is over its time. Else it tells why it cannot. */
  protected abstract @Nullable String time(Records batch, int index);

  /** Follows {@link #time} for the calls that were read. */
  protected void release(int count) {}

  /** Takes over the events of a call that found no room, with no call to the driver. */
  protected abstract void setAside(FlatRecord call);

  @Override
  public void accept(Records batch, int from, int to) {
    for (int i = calls.hold(batch, from, to); i < to; i++) {
      setAside(batch.get(i, accepted));
      sink.addUntimed(accepted, CROWDED_OUT);
    }
  }

  @Override
  public boolean poll(boolean hurry) {
    long nowNs = System.nanoTime();
    long arrived = calls.arrived();
    boolean sweep =
        hurry
            || nowNs - sweptNs > SWEEP_PERIOD_NS
            || arrived - arrivedAtSweep > Math.max(0, sink.room());
    int left = CALLS_A_POLL;
    for (int lane : calls.lanes()) {
      if (sweep && !isInOrder(lane)) {
        calls.sweep(lane, sink.waiting(), all);
      } else {
        left -= calls.sweep(lane, Math.max(1, left), untilUnfinished);
      }
    }
    if (sweep) {
      sweptNs = nowNs;
      arrivedAtSweep = arrived;
    }
    return left <= 0;
  }

  @Override
  public boolean isBusy() {
    return !calls.isEmpty();
  }

  @Override
  public boolean isSettled(long timeNs) {
    return calls.oldestNs(lane -> true) > timeNs;
  }

  @Override
  public void close(boolean exiting) {
    for (int lane : calls.lanes()) {
      calls.sweep(lane, Integer.MAX_VALUE, all);
      calls.sweep(lane, Integer.MAX_VALUE, new GivingUp(exiting));
    }
  }

  /** A fault costs that call alone. */
  private boolean timeOrLose(Records batch, int index) {
    try {
      String untimedBecause = time(batch, index);
      if (untimedBecause != null) {
        sink.addUntimed(batch.get(index, finished), untimedBecause);
      }
      return untimedBecause == null;
    } catch (RuntimeException | Error fault) {
      sink.faults.costly = fault;
      return false;
    }
  }

  private final class Pass implements Sweeper {
    private final boolean stopsAtUnfinished;

    Pass(boolean stopsAtUnfinished) {
      this.stopsAtUnfinished = stopsAtUnfinished;
    }

    @Override
    public int pick(Records batch, int count, boolean[] over) {
      return count == 0 ? 0 : read(batch, count, stopsAtUnfinished, over);
    }

    @Override
    public void finish(Records batch, int count, boolean[] over) {
      int added = 0;
      for (int i = 0; i < count; i++) {
        if (!over[i] || !timeOrLose(batch, i)) {
          sink.add(batch, added, i);
          added = i + 1;
        }
      }
      sink.add(batch, added, count);
      release(count);
    }
  }

  private final class GivingUp implements Sweeper {
    private final boolean exiting;

    GivingUp(boolean exiting) {
      this.exiting = exiting;
    }

    @Override
    public int pick(Records batch, int count, boolean[] over) {
      Arrays.fill(over, true);
      return count;
    }

    @Override
    public void finish(Records batch, int count, boolean[] over) {
      for (int i = 0; i < count; i++) {
        sink.addUntimed(batch.get(i, finished), UNFINISHED);
        if (!exiting) {
          abandon(finished);
        }
      }
    }
  }
}
