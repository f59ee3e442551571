package dev.gpuagent.backends.opencl;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Times the commands of a queue that was made without profiling, which cannot be turned on later.
 * Each runs on this profiling queue instead. It waits for an entry event in the program's queue,
 * which in turn waits for it.
 */
final class ShadowQueue {
  static final String NOT_REJOINED = "a queue could not be made to wait for its shadow queue";
  private static final long READ_WRITE = 1;

  final long handle;
  private final long queue;

  /**
   * 0 for an in-order queue. On another, the entry event is a fill of this buffer, which is held by
   * the program's barriers alone, as the command would be. Some drivers hold a marker for all that
   * came before it.
   */
  private final long scratch;

  /** One for each command on its way, and one until it is closed. */
  private final AtomicInteger users = new AtomicInteger(1);

  private final AtomicBoolean closed = new AtomicBoolean();

  private ShadowQueue(long queue, long handle, long scratch) {
    this.queue = queue;
    this.handle = handle;
    this.scratch = scratch;
  }

  /** Null if the device refuses profiling. */
  static @Nullable ShadowQueue around(long queue, long device, long properties) {
    long context = Info.QUEUE.number(queue, Cl.QUEUE_CONTEXT);
    boolean inOrder = (properties & Cl.OUT_OF_ORDER) == 0;
    long scratch =
        inOrder ? 0 : Cl.clCreateBuffer(context, READ_WRITE, Integer.BYTES, 0, new int[1]);
    long handle =
        inOrder || scratch != 0
            ? Cl.clCreateCommandQueue(context, device, properties | Cl.PROFILING, new int[1])
            : 0;
    if (handle == 0 && scratch != 0) {
      Cl.clReleaseMemObject(scratch);
    }
    return handle == 0 ? null : new ShadowQueue(queue, handle, scratch);
  }

  /** Whether it is closed, and no call is still on it. */
  boolean isOver() {
    return users.get() == 0;
  }

  boolean isInOrder() {
    return scratch == 0;
  }

  /**
   * The event that a command on this queue must wait for. Unless that is 0, {@link #leave} must
   * follow.
   */
  long enter() {
    if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
      return 0;
    }
    long[] entry = new long[1];
    int status =
        isInOrder()
            ? Cl.clEnqueueMarkerWithWaitList(queue, 0, null, entry)
            : Cl.clEnqueueFillBuffer(
                queue, scratch, new int[1], Integer.BYTES, 0, Integer.BYTES, 0, null, entry);
    if (status != Cl.SUCCESS) {
      leave();
      return 0;
    }
    // A blocking command here would otherwise wait for work that was never submitted.
    Cl.clFlush(queue);
    return entry[0];
  }

  /** Makes the program's queue wait for the one event. Doing it twice does no harm. */
  void rejoin(long[] command) {
    Cl.clFlush(handle);
    long[] own = new long[1];
    int status =
        isInOrder()
            ? Cl.clEnqueueBarrierWithWaitList(queue, 1, command, own)
            : Cl.clEnqueueMarkerWithWaitList(queue, 1, command, own);
    if (status != Cl.SUCCESS) {
      throw new IllegalStateException(NOT_REJOINED + ": " + ClErrors.name(status));
    }
    HeldEvents.add(own[0]);
  }

  /** Precedes a clFinish. Another thread's blocking command is not rejoined until it is over. */
  void awaitCallsUnderWay() {
    if (users.getAndUpdate(count -> count > 1 ? count + 1 : count) > 1) {
      try {
        Cl.clFinish(handle);
      } finally {
        leave();
      }
    }
  }

  void leave() {
    if (users.decrementAndGet() == 0) {
      Cl.clReleaseCommandQueue(handle);
      if (scratch != 0) {
        Cl.clReleaseMemObject(scratch);
      }
    }
  }

  void close() {
    if (!closed.getAndSet(true)) {
      leave();
    }
  }
}
