package dev.gpuagent.backends.opencl;

import dev.gpuagent.backends.Delivery;
import dev.gpuagent.backends.HostCall;
import dev.gpuagent.trace.model.EventSink;
import dev.gpuagent.trace.model.Work;
import org.jspecify.annotations.Nullable;

/** One enqueued command, or one library call's span of them, from the call until it is timed. */
public final class Command implements Delivery {
  final HostCall call;
  final ClQueue queue;
  private final Poller poller;
  private final @Nullable Detour detour;

  /** The events that the agent holds a reference to; 0 for none. Only a span has the first. */
  long openingMarker;

  long event;
  @Nullable Work work;

  Command(HostCall call, ClQueue queue, Poller poller) {
    this.call = call;
    this.queue = queue;
    this.poller = poller;
    this.detour = queue.detour != null && queue.detour.enter() ? queue.detour : null;
  }

  public boolean needsEvent() {
    return queue.profiling || detour != null;
  }

  /** The queue that the call must go to. */
  public long target() {
    return detour == null ? queue.handle : detour.twin;
  }

  /**
   * Follows the driver's call.
   *
   * @param handle its event; 0 if it failed or has none
   * @param ours whether the agent asked for the event, so that no one else will release it
   */
  public void enqueued(long handle, boolean ours) {
    if (needsEvent() && handle != 0 && (ours || Cl.clRetainEvent(handle) == Cl.SUCCESS)) {
      event = handle;
    }
    if (detour != null) {
      detour.leave(handle);
    }
  }

  /** Precedes a library's call, which may enqueue any number of commands. */
  public void openSpan() {
    openingMarker = marker();
  }

  public void closeSpan() {
    enqueued(marker(), true);
  }

  /** Hands it to the collector. The work is null if the call failed. */
  public void post(@Nullable Work done) {
    work = done;
    poller.inbox.post(this);
  }

  @Override
  public void deliver(EventSink sink) {
    poller.add(this, sink);
  }

  @Override
  public void abandon() {
    release();
  }

  void release() {
    if (openingMarker != 0) {
      Cl.clReleaseEvent(openingMarker);
    }
    if (event != 0) {
      Cl.clReleaseEvent(event);
    }
    openingMarker = 0;
    event = 0;
  }

  private long marker() {
    long[] marker = new long[1];
    return needsEvent() && Cl.clEnqueueMarkerWithWaitList(target(), 0, null, marker) == Cl.SUCCESS
        ? marker[0]
        : 0;
  }
}
