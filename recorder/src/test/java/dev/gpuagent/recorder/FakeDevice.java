package dev.gpuagent.recorder;

import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Timing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A device whose work takes as many nanoseconds as its event's number, and ends when the test says.
 */
final class FakeDevice extends EventPoller {
  final Set<Long> unfinished = ConcurrentHashMap.newKeySet();
  final List<Long> released = Collections.synchronizedList(new ArrayList<>());
  volatile Runnable inDriver = () -> {};
  private final Rig rig;

  FakeDevice(Rig rig) {
    super(rig.recorder.sink);
    this.rig = rig;
    rig.recorder.add(0, this);
  }

  /** A negative event fails. */
  FlatRecord launch(int line, int lane, long event) {
    FlatRecord call = new FlatRecord();
    call.path = rig.recorder.symbols.paths.idOf(Rig.path(line, 0));
    call.call = rig.recorder.symbols.names.idOf("add");
    call.kind = OperationKind.KERNEL;
    call.bytes = 8;
    call.startNs = call.endNs = System.nanoTime();
    call.queue = rig.recorder.symbols.queues.idOf(rig.queue);
    call.threadName = rig.recorder.symbols.labels.idOf("main");
    call.lane = lane;
    call.event = event;
    call.awaitsWork = true;
    return call;
  }

  @Override
  protected int read(Records batch, int count, boolean untilUnfinished, boolean[] over) {
    inDriver.run();
    for (int i = 0; i < count; i++) {
      over[i] = !unfinished.contains(batch.event(i));
      if (!over[i] && untilUnfinished) {
        return i;
      }
    }
    return count;
  }

  @Override
  protected String time(Records batch, int index) {
    long event = batch.event(index);
    released.add(event);
    if (event < 0) {
      return "it failed";
    }
    batch.time(index, Timing.DEVICE, batch.startNs(index), event);
    return null;
  }

  @Override
  protected void setAside(FlatRecord call) {
    released.add(call.event);
  }

  @Override
  public void abandon(FlatRecord call) {
    released.add(call.event);
  }
}
