package dev.gpuagent.backends;

import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.EventSink;
import dev.gpuagent.trace.model.Loss;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;

/**
 * The way from the program's threads to the collector. It takes no lock and never waits.
 *
 * <p>A call holds a place from {@link #admit} until it is in the trace, so one limit covers this
 * queue and all that the back ends hold back.
 */
public final class Inbox {
  private static final int MAX_CALLS = 131_072;
  private static final int BYTES_PER_CALL = 300;

  /** Room for readings and the like, which a flood of calls must not push out. */
  private static final int RESERVE = 8192;

  private final int limit =
      (int) Math.min(MAX_CALLS, Runtime.getRuntime().maxMemory() / 8 / BYTES_PER_CALL);
  private final Queue<Delivery> queue = new MpscUnboundedAtomicArrayQueue<>(1024);
  private final AtomicInteger places = new AtomicInteger();
  private final AtomicLong dropped = new AtomicLong();
  private final AtomicLong unrecorded = new AtomicLong();
  private int freed;
  private volatile boolean closed;

  /**
   * Takes a place for a call, or counts it as lost.
   *
   * @param timesWork whether a device operation is lost with the call
   */
  public boolean admit(boolean timesWork) {
    return take(limit, timesWork ? dropped : unrecorded);
  }

  /** Posts a call that holds a place and has no device work to wait for. */
  public void post(HostCall call) {
    post(new Finished(this, call.with(List.of())));
  }

  /** Posts an event that holds no place yet. */
  public void offer(Event event) {
    if (take(limit + RESERVE, unrecorded)) {
      post(new Finished(this, event));
    }
  }

  public void post(Delivery delivery) {
    queue.add(delivery);
    if (closed) {
      abandonAll();
    }
  }

  /** Gives a place back. Only the collector may. */
  public void free() {
    freed++;
  }

  /** Counts a call that could not be recorded for another reason than room. */
  public void drop() {
    dropped.incrementAndGet();
  }

  int deliver(int most, EventSink sink) {
    int count = 0;
    for (Delivery next; count < most && (next = queue.poll()) != null; count++) {
      next.deliver(sink);
    }
    places.addAndGet(-freed);
    freed = 0;
    return count;
  }

  int size() {
    return queue.size();
  }

  void reportLosses(EventSink sink) {
    report(
        Loss.Kind.DROPPED, "too many calls were waiting for the device or the disk", dropped, sink);
    report(
        Loss.Kind.UNRECORDED,
        "calls and readings that found no room; CUDA work of such a call is unattributed",
        unrecorded,
        sink);
  }

  private static void report(Loss.Kind kind, String reason, AtomicLong counter, EventSink sink) {
    long count = counter.getAndSet(0);
    if (count > 0) {
      sink.accept(new Loss(System.nanoTime(), kind, reason, count));
    }
  }

  void close() {
    closed = true;
    abandonAll();
  }

  private boolean take(int most, AtomicLong losses) {
    if (places.get() >= most) {
      losses.incrementAndGet();
      return false;
    }
    places.incrementAndGet();
    return true;
  }

  /** The queue allows one consumer at a time. */
  private synchronized void abandonAll() {
    for (Delivery next; (next = queue.poll()) != null; ) {
      next.abandon();
    }
  }

  private record Finished(Inbox inbox, Event event) implements Delivery {
    @Override
    public void deliver(EventSink sink) {
      sink.accept(event);
      inbox.free();
    }
  }
}
