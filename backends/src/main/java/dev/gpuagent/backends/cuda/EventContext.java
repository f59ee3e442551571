package dev.gpuagent.backends.cuda;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.recorder.EventPoller;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Symbols;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The events that the agent has recorded in one CUDA context. They die with the context, so its
 * lock keeps the recorder away from them while the program destroys it.
 */
final class EventContext {
  /** A lane has a stream's number in its low bits, and the context's above. */
  static final int STREAM_BITS = 10;

  private static final int SPARE_EVENTS = 4096;

  final long handle;
  final int number;
  private final Device device;
  private final Queue<Long> spare = new ConcurrentLinkedQueue<>();
  private final AtomicInteger spareCount = new AtomicInteger();
  private final Map<Long, Track> streams = new ConcurrentHashMap<>();
  private final AtomicInteger streamCount = new AtomicInteger();

  /** The latest start that was placed on the host's clock; the next is measured from it. */
  private long anchor;

  private long anchorNs;
  private volatile boolean closed;

  /** While a call is under way that may destroy it, and for good once one has. */
  private volatile boolean suspended;

  private record Track(int lane, int queue) {}

  EventContext(long handle, int number, Device device) {
    this.handle = handle;
    this.number = number;
    this.device = device;
  }

  static int numberOf(int lane) {
    return lane >> 1 >> STREAM_BITS;
  }

  /** Numbers repeat, so that a stream for each operation does not make a track each. */
  void place(FlatRecord call, long stream, Symbols symbols) {
    if (streams.size() >= 1 << STREAM_BITS) {
      streams.clear();
    }
    // One handle stands for the default stream of each thread.
    Track known =
        streams.computeIfAbsent(
            stream == Submission.PER_THREAD_STREAM ? -call.thread : stream,
            key -> numbered(key, symbols));
    call.lane = known.lane;
    call.device = device.id();
    call.queue = known.queue;
  }

  /** Records an event on the stream; 0 if that fails. */
  long record(long stream) {
    Long known = spare.poll();
    long[] event = {known == null ? 0 : known};
    if (known != null) {
      spareCount.decrementAndGet();
    } else if (Driver.cuEventCreate(event, 0) != Driver.SUCCESS) {
      return 0;
    }
    if (Driver.cuEventRecord(event[0], stream) != Driver.SUCCESS) {
      recycle(event[0]);
      return 0;
    }
    return event[0];
  }

  void recycle(long event) {
    if (event == 0 || suspended) {
      return;
    } else if (closed || spareCount.get() >= SPARE_EVENTS) {
      Driver.cuEventDestroy_v2(event);
    } else {
      keep(event);
    }
  }

  /** An event may be recorded again, even before it is reached. */
  void keep(long event) {
    spareCount.incrementAndGet();
    spare.add(event);
  }

  synchronized int query(long event) {
    return suspended ? Driver.NOT_READY : Driver.cuEventQuery(event);
  }

  /** Negative if the driver gives none. */
  synchronized long elapsedNs(long from, long to) {
    float[] milliseconds = new float[1];
    return !suspended && Driver.cuEventElapsedTime(milliseconds, from, to) == Driver.SUCCESS
        ? Math.round(milliseconds[0] * 1e6)
        : Long.MIN_VALUE;
  }

  /**
   * When the work after an event began, which it takes over. Events tell only differences, but the
   * work began after its call did, and has ended by now.
   */
  synchronized long startNs(long before, long calledNs, long durationNs) {
    long sinceAnchorNs = anchor == 0 ? Long.MIN_VALUE : elapsedNs(anchor, before);
    long chainedNs =
        sinceAnchorNs == Long.MIN_VALUE
            ? calledNs
            : Math.min(anchorNs + sinceAnchorNs, System.nanoTime() - durationNs);
    long earlier = anchor;
    anchor = before;
    anchorNs = Math.max(calledNs, chainedNs);
    recycle(earlier);
    return anchorNs;
  }

  synchronized void suspend(boolean yes) {
    suspended = yes;
  }

  /** Destroys the events that it has, and those that come back, unless it is suspended. */
  synchronized void close() {
    closed = true;
    long earlier = anchor;
    anchor = 0;
    recycle(earlier);
    for (Long event; (event = spare.poll()) != null; ) {
      recycle(event);
    }
  }

  private Track numbered(long stream, Symbols symbols) {
    int serial = streamCount.incrementAndGet() & ((1 << STREAM_BITS) - 1);
    return new Track(
        EventPoller.lane(number << STREAM_BITS | serial, true),
        symbols.queues.idOf(
            new DeviceQueue(
                device, Cuda.NAME, stream == 0 ? "default stream" : "stream " + serial)));
  }
}
