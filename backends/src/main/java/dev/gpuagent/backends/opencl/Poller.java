package dev.gpuagent.backends.opencl;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.EventPoller;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.RecordSink;
import dev.gpuagent.recorder.Records;
import dev.gpuagent.recorder.WaitingCalls;
import org.jspecify.annotations.Nullable;

/** Times OpenCL commands by their events. */
final class Poller extends EventPoller {
  /**
   * How long a stop waits for the last commands on shadow queues, in order to leave none behind.
   */
  private static final long SHADOW_WAIT_NS = 500_000_000;

  /** How many unfinished ones of the {@link HeldEvents} a poll looks at. */
  private static final int HELD_A_POLL = 64;

  private final Queues queues;
  private final EventBatch events = new EventBatch(WaitingCalls.BATCH);
  private final CommandTimes times;

  Poller(RecordSink sink, Queues queues) {
    super(sink);
    this.queues = queues;
    times = new CommandTimes(sink.faults);
  }

  @Override
  public boolean poll(boolean hurry) {
    HeldEvents.releaseFinished(events, HELD_A_POLL);
    return super.poll(hurry);
  }

  @Override
  public void close(boolean exiting) {
    super.close(exiting);
    if (!exiting) {
      queues.close();
      for (long startNs = System.nanoTime();
          !(queues.areShadowsOver() && HeldEvents.isEmpty())
              && System.nanoTime() - startNs < SHADOW_WAIT_NS;
          OwnThreads.pause(SHADOW_WAIT_NS / 500)) {
        HeldEvents.releaseFinished(events, Integer.MAX_VALUE);
      }
    }
  }

  @Override
  public void abandon(FlatRecord call) {
    if (call.callKind == CallKind.COPY) {
      setAside(call);
    } else {
      Command.release(call.marker, call.event);
    }
  }

  @Override
  protected void setAside(FlatRecord call) {
    HeldEvents.add(call.marker);
    HeldEvents.add(call.event);
  }

  @Override
  protected int read(Records batch, int count, boolean untilUnfinished, boolean[] over) {
    for (int i = 0; i < count; i++) {
      events.set(i, batch.event(i));
    }
    int read = events.read(count, untilUnfinished);
    for (int i = 0; i < read; i++) {
      over[i] = events.status(i) <= Cl.COMPLETE;
    }
    return read;
  }

  @Override
  protected @Nullable String time(Records batch, int index) {
    long marker = batch.marker(index);
    int status = events.status(index);
    String untimedBecause =
        status == Cl.COMPLETE
            ? times.apply(events, batch, index)
            : "the command failed on the device with " + ClErrors.name(status);
    Command.release(marker, 0);
    return untimedBecause;
  }

  @Override
  protected void release(int count) {
    events.release(count);
  }
}
