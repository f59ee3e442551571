package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.Backend;
import dev.gpuagent.backends.Collector;
import dev.gpuagent.backends.Delivery;
import dev.gpuagent.backends.HostCall;
import dev.gpuagent.backends.MemoryLedger;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.EventSink;
import dev.gpuagent.trace.model.Loss;
import dev.gpuagent.trace.model.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Tags each Java call for CUPTI, and collects the records that come of it. */
final class CuptiTimer implements Timer, Backend {
  private static final long FLUSH_PERIOD_NS = 100_000_000;
  private static final long HURRIED_FLUSH_PERIOD_NS = 5_000_000;

  /** Smaller changes of the offset are noise, and would make neighbouring kernels overlap. */
  private static final long CLOCK_TOLERANCE_NS = 2000;

  /** Never reused, as records of one recording can turn up in the next. */
  private static final AtomicLong IDS = new AtomicLong();

  private final CuptiProcess cupti;
  private final Collector collector;
  private final Placement placement;
  private final Join join;
  private final Watermark watermark;
  private final BufferReader reader = new BufferReader(BufferDump.ifAsked());
  private final List<Activity.Allocation> allocations = new ArrayList<>();
  private final MemoryLedger memory;
  private final long startNs = System.nanoTime();
  private long flushedNs = startNs;
  private long untimed;
  private long unfinished;
  private boolean closed;

  /** Whether the last flush forced out work that was still queued, which has no times yet. */
  private boolean flushedUnfinished;

  CuptiTimer(CuptiProcess cupti, List<Device> devices, Collector collector) {
    this.cupti = cupti;
    this.collector = collector;
    placement = new Placement(devices);
    join = new Join(collector.inbox::free);
    memory = new MemoryLedger(collector.inbox::offer);
    cupti.shim.take().forEach(Shim.Filled::release);
    Shim.gpuagent_take_lost();
    watermark = new Watermark(startNs, Shim.gpuagent_requested());
  }

  @Override
  public Ending begin(HostCall call, @Nullable Submission submission) {
    Tag tag = new Tag(new TaggedCall(IDS.incrementAndGet(), call));
    // Posted first, so that the collector knows the call before any of its records.
    collector.inbox.post(tag);
    Cupti.cuptiActivityPushExternalCorrelationId(Cupti.CUSTOM_ID, tag.call.id);
    return tag;
  }

  @Override
  public void contextEnding(long context) {
    Cupti.cuptiActivityFlushAll(Cupti.FLUSH_COMPLETE);
  }

  @Override
  public void poll(EventSink sink, boolean hurry) {
    long nowNs = System.nanoTime();
    boolean due = nowNs - flushedNs >= (hurry ? HURRIED_FLUSH_PERIOD_NS : FLUSH_PERIOD_NS);
    if (due) {
      flushedNs = nowNs;
      watermark.mark(nowNs, Shim.gpuagent_requested());
      Cupti.cuptiActivityFlushAll(Cupti.FLUSH_COMPLETE);
    }
    if (readBuffers(sink) || due) {
      join.release(watermark.timeNs(), System.nanoTime(), sink);
      countLosses(sink);
    }
  }

  @Override
  public boolean isSettled(long timeNs) {
    return watermark.timeNs() >= timeNs && join.isSettled(timeNs);
  }

  @Override
  public void close(EventSink sink, boolean exiting) {
    long requested = Shim.gpuagent_requested();
    long nowNs = System.nanoTime();
    watermark.mark(nowNs, requested);
    flushedUnfinished = !isSettled(nowNs - FLUSH_PERIOD_NS);
    Cupti.cuptiActivityFlushAll(Cupti.FLUSH_FORCED);
    // A buffer can come back a little after the flush has returned.
    for (readBuffers(sink);
        watermark.timeNs() < nowNs && System.nanoTime() - nowNs < FLUSH_PERIOD_NS;
        readBuffers(sink)) {
      LockSupport.parkNanos(HURRIED_FLUSH_PERIOD_NS);
    }
    closed = true;
    join.finish(System.nanoTime(), sink);
    countLosses(sink);
    if (!exiting) {
      cupti.disable();
    }
  }

  private boolean readBuffers(EventSink sink) {
    Deque<Shim.Filled> taken = cupti.shim.take();
    if (taken.isEmpty()) {
      return false;
    }
    collector.catchUp(sink);
    calibrate();
    long nowNs = System.nanoTime();
    for (Shim.Filled buffer : taken) {
      if (!reader.read(buffer, activity -> add(activity, nowNs))) {
        count(
            Loss.Kind.UNRECORDED,
            "buffers that CUPTI could not read to the end, with the operations in them",
            1,
            sink);
        collector.log.warn(
            "CUPTI could not read one of its own buffers to the end: some operations are missing");
      }
      watermark.received(buffer.sequence());
      buffer.release();
    }
    countMemory();
    return true;
  }

  private void add(Activity activity, long nowNs) {
    if (activity instanceof Activity.Link link) {
      join.add(link);
    } else if (activity instanceof Activity.Run run) {
      add(run, nowNs);
    } else if (activity instanceof Activity.Wait wait) {
      join.add(wait);
    } else if (activity instanceof Activity.Allocation allocation) {
      allocations.add(allocation);
    } else if (activity instanceof Activity.Identity identity) {
      placement.identify(identity);
    }
  }

  private void add(Activity.Run run, long nowNs) {
    Operation operation = placement.place(run);
    if (operation == null) {
      if (run.end() == 0 && (run.start() != 0 || flushedUnfinished)) {
        unfinished++;
      } else {
        untimed++;
      }
    } else if (operation.endNs() < startNs) {
      return;
    } else {
      collector.devices.use(operation.queue().device());
    }
    join.add(run, operation, nowNs);
  }

  private void countMemory() {
    allocations.sort(Comparator.comparingLong(Activity.Allocation::time));
    for (Activity.Allocation allocation : allocations) {
      Device device = placement.device(allocation.device());
      long timeNs = Math.max(startNs, allocation.time() + placement.offsetNs);
      if (allocation.release()) {
        memory.released(allocation.address(), timeNs);
      } else if (device != null) {
        memory.allocated(allocation.address(), device, allocation.bytes(), timeNs);
      }
    }
    allocations.clear();
  }

  private void countLosses(EventSink sink) {
    long[] dropped = new long[1];
    Cupti.cuptiActivityGetNumDroppedRecords(0, 0, dropped);
    long discarded = Shim.gpuagent_take_lost();
    if (discarded > 0) {
      watermark.skipTo(Shim.gpuagent_requested());
    }
    count(Loss.Kind.DROPPED, "CUPTI dropped the records", dropped[0], sink);
    count(
        Loss.Kind.DROPPED,
        "CUPTI's records came faster than they could be written",
        discarded,
        sink);
    count(Loss.Kind.UNTIMED, "CUPTI gave no timestamps", untimed, sink);
    count(Loss.Kind.UNTIMED, UNFINISHED, unfinished, sink);
    untimed = 0;
    unfinished = 0;
  }

  private static void count(Loss.Kind kind, String reason, long count, EventSink sink) {
    if (count > 0) {
      sink.accept(new Loss(System.nanoTime(), kind, reason, count));
    }
  }

  /** Of a few readings of both clocks, the quickest is the surest. */
  private void calibrate() {
    long[] stamp = new long[1];
    long quickestNs = Long.MAX_VALUE;
    long offsetNs = placement.offsetNs;
    for (int i = 0; i < 4; i++) {
      long beforeNs = System.nanoTime();
      int result = Cupti.cuptiGetTimestamp(stamp);
      long tookNs = System.nanoTime() - beforeNs;
      if (result == Cupti.SUCCESS && tookNs < quickestNs) {
        quickestNs = tookNs;
        offsetNs = beforeNs + tookNs / 2 - stamp[0];
      }
    }
    if (Math.abs(offsetNs - placement.offsetNs) > Math.max(CLOCK_TOLERANCE_NS, quickestNs)) {
      placement.offsetNs = offsetNs;
    }
  }

  private final class Tag implements Delivery, Ending {
    private final TaggedCall call;

    Tag(TaggedCall call) {
      this.call = call;
    }

    @Override
    public void deliver(EventSink sink) {
      if (!closed) {
        join.add(call);
      }
    }

    @Override
    public void end() {
      Cupti.cuptiActivityPopExternalCorrelationId(Cupti.CUSTOM_ID, 0);
      call.returned = true;
    }
  }
}
