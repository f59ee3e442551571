package dev.gpuagent.backends.opencl;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/**
 * One enqueued command, or one library call's span of them, while its call lasts. A thread uses it
 * again for its next call.
 */
public final class Command {
  static final String REFUSED = "the device refuses profiling";

  private long queue;
  private @Nullable ShadowQueue shadow;
  private long entryEvent;
  private String whyUntimed = "";
  private boolean wantsEvent;

  /** The events that the agent holds a reference to; 0 for none. Only a span has the first. */
  private long openingMarker;

  private long event;

  private final long[] oneEvent = new long[1];

  /** What a call can do to wait for the entry event of a shadow queue. */
  public enum Waits {
    BY_LIST,
    BY_BARRIER,
    NOT
  }

  void begin(ClQueue on, boolean room, Waits waits) {
    // A fault may have kept the last call from ending.
    leaveShadow();
    queue = on.handle;
    openingMarker = 0;
    event = 0;
    // On a queue that runs out of order, a barrier would add an order.
    boolean canWait =
        on.shadow != null
            && (waits == Waits.BY_LIST || (waits == Waits.BY_BARRIER && on.shadow.isInOrder()));
    entryEvent = room && canWait ? requireNonNull(on.shadow).enter() : 0;
    shadow = entryEvent == 0 ? null : on.shadow;
    wantsEvent = room && (on.profiling || shadow != null);
    whyUntimed =
        !room
            ? DeviceTimer.CROWDED_OUT
            : on.shadow == null
                ? REFUSED
                : "its queue is older than the recording, and such a call cannot be timed there";
  }

  /** The event that the call must wait for, or 0. */
  public long entryEvent() {
    return entryEvent;
  }

  public boolean wantsEvent() {
    return wantsEvent;
  }

  /** The queue that the call must go to. */
  public long target() {
    return shadow == null ? queue : shadow.handle;
  }

  /**
   * Follows the driver's call. It may be repeated after a fault.
   *
   * @param handle its event; 0 if it failed or has none
   * @param ours whether the agent asked for the event, so that no one else will release it
   */
  public void enqueued(long handle, boolean ours) {
    if (shadow != null && handle != 0) {
      oneEvent[0] = handle;
      shadow.rejoin(oneEvent);
    }
    if (wantsEvent
        && handle != 0
        && event == 0
        && (ours || Cl.clRetainEvent(handle) == Cl.SUCCESS)) {
      event = handle;
    }
    leaveShadow();
  }

  private void leaveShadow() {
    ShadowQueue taken = shadow;
    shadow = null;
    if (taken != null) {
      HeldEvents.add(entryEvent);
      taken.leave();
    }
  }

  /** Precedes a library's call, which may enqueue any number of commands. */
  public void openSpan() {
    if (shadow != null) {
      oneEvent[0] = entryEvent;
      Cl.clEnqueueBarrierWithWaitList(shadow.handle, 1, oneEvent, null);
    }
    openingMarker = marker();
  }

  public void closeSpan() {
    enqueued(marker(), true);
  }

  boolean isTimed() {
    return event != 0;
  }

  String whyUntimed() {
    return whyUntimed;
  }

  void moveEventsTo(FlatRecord record) {
    record.marker = openingMarker;
    record.event = event;
  }

  void release() {
    release(openingMarker, event);
  }

  static void release(long marker, long event) {
    if (marker != 0) {
      Cl.clReleaseEvent(marker);
    }
    if (event != 0) {
      Cl.clReleaseEvent(event);
    }
  }

  private long marker() {
    long[] marker = new long[1];
    return wantsEvent && Cl.clEnqueueMarkerWithWaitList(target(), 0, null, marker) == Cl.SUCCESS
        ? marker[0]
        : 0;
  }
}
