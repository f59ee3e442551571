package dev.gpuagent.backends.opencl;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Times the commands of a queue that was made without profiling, which cannot be turned on later.
 * Each runs on a profiling twin, held in its place in the program's queue by a fence on either
 * side.
 */
final class Detour {
  final long twin;
  private final long queue;

  /**
   * Null for an in-order queue. Otherwise a finished event: a marker that waits for it alone is
   * held by the program's barriers and by nothing else, as the command itself would be.
   */
  private final long @Nullable [] finished;

  /** One for each command on its way, and one until it is closed. */
  private final AtomicInteger users = new AtomicInteger(1);

  private final AtomicBoolean closed = new AtomicBoolean();

  private Detour(long queue, long twin, long @Nullable [] finished) {
    this.queue = queue;
    this.twin = twin;
    this.finished = finished;
  }

  /** Null if the device refuses profiling. */
  static @Nullable Detour around(long queue, long device, long properties) {
    long context = Info.QUEUE.number(queue, Cl.QUEUE_CONTEXT);
    long twin = Cl.clCreateCommandQueue(context, device, properties | Cl.PROFILING, new int[1]);
    if (twin == 0) {
      return null;
    }
    long[] finished = null;
    if ((properties & Cl.OUT_OF_ORDER) != 0) {
      finished = new long[] {Cl.clCreateUserEvent(context, new int[1])};
      Cl.clSetUserEventStatus(finished[0], Cl.COMPLETE);
    }
    return new Detour(queue, twin, finished);
  }

  /** Makes the twin wait for the program's queue. If true, {@link #leave} must follow. */
  boolean enter() {
    if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      return false;
    }
    long[] marker = new long[1];
    boolean fenced =
        Cl.clEnqueueMarkerWithWaitList(queue, finished == null ? 0 : 1, finished, marker)
            == Cl.SUCCESS;
    if (fenced) {
      // A blocking command on the twin would otherwise wait for work that was never submitted.
      Cl.clFlush(queue);
      fenced = Cl.clEnqueueBarrierWithWaitList(twin, 1, marker, null) == Cl.SUCCESS;
      Cl.clReleaseEvent(marker[0]);
    }
    if (!fenced) {
      leave(0);
    }
    return fenced;
  }

  /** Makes the program's queue wait for the command, if there is one. */
  void leave(long event) {
    if (event != 0) {
      long[] command = {event};
      Cl.clFlush(twin);
      if (finished == null) {
        Cl.clEnqueueBarrierWithWaitList(queue, 1, command, null);
      } else {
        Cl.clEnqueueMarkerWithWaitList(queue, 1, command, null);
      }
    }
    if (users.decrementAndGet() == 0) {
      Cl.clReleaseCommandQueue(twin);
      if (finished != null) {
        Cl.clReleaseEvent(finished[0]);
      }
    }
  }

  void close() {
    if (!closed.getAndSet(true)) {
      leave(0);
    }
  }
}
