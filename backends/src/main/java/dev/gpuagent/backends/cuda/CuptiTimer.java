package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.DeviceMemory;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.RecordSink;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Records;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Tags each Java call for CUPTI, and collects the records that come of it. */
final class CuptiTimer implements Timer, Ending, DeviceTimer {
  private static final long FLUSH_PERIOD_NS = 100_000_000;
  private static final long HURRIED_FLUSH_PERIOD_NS = 5_000_000;

  /** Smaller changes of the offset are noise, and would make neighbouring kernels overlap. */
  private static final long CLOCK_TOLERANCE_NS = 2000;

  /** Never reused, as records of one recording can turn up in the next. */
  private static final AtomicLong IDS = new AtomicLong();

  private final CuptiProcess cupti;
  private final Recorder recorder;
  private final RecordSink sink;
  private final Consumer<Device> onUse;
  private final Consumer<String> onYield;
  private final Log log;
  private final Placement placement;
  private final JoinedWork joined;
  private final Join join;
  private final Watermark watermark;
  private final BufferReader reader = new BufferReader(BufferDump.ifAsked());
  private final List<Activity.Allocation> allocations = new ArrayList<>();
  private final DeviceMemory memory;
  private final int maxWaiting;
  private final long maxBufferBytes;
  private final long firstId = IDS.get() + 1;
  private final long startNs;

  /** The time up to which the doors have posted their calls. */
  private final LongSupplier postedUntilNs;

  private Deque<Activity> decoded = new ArrayDeque<>();
  private long flushedNs = System.nanoTime();

  /** When CUPTI last gave a buffer back, or was seen to be still ours. */
  private long heardNs = flushedNs;

  /** How many calls were waiting after the last flush. */
  private int waitingAfterFlush;

  /** The moment from which CUPTI's records are a recording's, which may precede cuInit. */
  record Start(CuptiProcess cupti, long timeNs, long requested) {
    static Start now(CuptiProcess cupti, Budget budget) {
      long timeNs = System.nanoTime();
      cupti.shim.take();
      for (Shim.Filled stale; (stale = cupti.shim.nextTaken()) != null; ) {
        cupti.shim.release(stale);
      }
      Shim.gpuagent_take_lost();
      Shim.gpuagent_limit(budget.bytesFor(Budget.Share.CUPTI_BUFFERS));
      return new Start(cupti, timeNs, Shim.gpuagent_requested());
    }
  }

  CuptiTimer(
      Start start,
      LongSupplier postedUntilNs,
      List<Device> devices,
      Recorder recorder,
      Budget budget,
      Consumer<Device> onUse,
      Consumer<String> onYield,
      Log log) {
    this.onYield = onYield;
    this.cupti = start.cupti;
    this.startNs = start.timeNs;
    this.postedUntilNs = postedUntilNs;
    this.recorder = recorder;
    this.sink = recorder.sink;
    this.onUse = onUse;
    this.log = log;
    maxWaiting = budget.bytesFor(Budget.Share.CUDA_CALLS) / Join.BYTES_PER_CALL;
    maxBufferBytes = budget.bytesFor(Budget.Share.CUPTI_BUFFERS);
    placement = new Placement(devices);
    joined = new JoinedWork(sink);
    join = new Join(maxWaiting, joined);
    memory = new DeviceMemory(level -> sink.add(sink.symbols.flatten(level)));
    watermark = new Watermark(startNs, start.requested);
  }

  /** Posts a call that the native door has seen. */
  void post(FlatRecord call, long correlation) {
    call.awaitsWork = true;
    call.event = IDS.incrementAndGet();
    call.marker = correlation;
    end(call);
  }

  @Override
  public Ending begin(FlatRecord call, @Nullable Submission submission) {
    call.awaitsWork = true;
    call.event = IDS.incrementAndGet();
    if (call.callKind == CallKind.LIBRARY) {
      // It may launch for hours before it returns.
      call.form = FlatRecord.Form.OPEN_CALL;
      recorder.post(call);
      call.form = FlatRecord.Form.CALL;
      call.counted = false;
    }
    Cupti.cuptiActivityPushExternalCorrelationId(Cupti.CUSTOM_ID, call.event);
    return this;
  }

  @Override
  public void leave() {
    Cupti.cuptiActivityPopExternalCorrelationId(Cupti.CUSTOM_ID, 0);
  }

  @Override
  public void end(FlatRecord call) {
    recorder.post(call);
    // Launches fill their ring before CUPTI's buffers pile up, but one library call can fill many.
    if ((call.callKind == CallKind.LIBRARY || call.event % 64 == 0)
        && Shim.gpuagent_waiting_bytes() > maxBufferBytes / 2) {
      recorder.lendHand();
    }
  }

  @Override
  public void contextEnding(long context) {
    Cupti.cuptiActivityFlushAll(Cupti.FLUSH_COMPLETE);
  }

  @Override
  public Runnable primaryContextMayEnd(int ordinal) {
    contextEnding(0);
    return () -> {};
  }

  @Override
  public void accept(Records records, int from, int to) {
    for (int i = from; i < to; i++) {
      accept(records.get(i, new FlatRecord()));
    }
  }

  private void accept(FlatRecord record) {
    if (join.waiting() >= maxWaiting) {
      poll(true);
    }
    if (joined.yielded) {
      sink.add(record);
      JoinedWork.loseToOtherClient(sink, record);
      return;
    }
    if (record.marker != 0) {
      join.add(new Activity.Link(record.event, (int) record.marker), record.startNs);
      record.marker = 0;
    }
    if (!join.add(record) && record.form == FlatRecord.Form.CALL) {
      sink.add(record);
      boolean mayHaveWork = record.kind != OperationKind.OTHER;
      sink.lose(
          Loss.Kind.UNRECORDED,
          "calls whose work is unattributed, as " + CROWDED_OUT,
          mayHaveWork ? 1 : 0,
          record);
    }
  }

  @Override
  public boolean poll(boolean hurry) {
    long nowNs = System.nanoTime();
    long postedNs = postedUntilNs.getAsLong();
    boolean due =
        nowNs - flushedNs >= (hurry ? HURRIED_FLUSH_PERIOD_NS : FLUSH_PERIOD_NS)
            || join.waiting() - waitingAfterFlush > maxWaiting / 4;
    if (due) {
      flushedNs = nowNs;
      watermark.mark(nowNs, Shim.gpuagent_requested());
      Cupti.cuptiActivityFlushAll(Cupti.FLUSH_COMPLETE);
    }
    boolean read = readBuffers();
    // Before the calls that wait are taken to have had no work.
    if (join.waiting() > 0 && nowNs - heardNs >= FLUSH_PERIOD_NS && yieldIfTakenOver()) {
      return false;
    }
    // A release looks at all that waits, so it is not worth it for each buffer.
    if (due || (read && (hurry || join.unjoined() > maxWaiting / 2))) {
      countLosses();
      join.release(Math.min(watermark.timeNs(), postedNs), System.nanoTime());
      waitingAfterFlush = due ? join.waiting() : Math.min(waitingAfterFlush, join.waiting());
      sink.lend(join.bytes() + Shim.gpuagent_waiting_bytes());
    }
    return false;
  }

  /** Work that no call of ours launched can fill buffers at any time. */
  @Override
  public boolean isBusy() {
    return join.waiting() > 0 || Shim.gpuagent_waiting_bytes() > 0;
  }

  @Override
  public boolean isSettled(long timeNs) {
    return watermark.timeNs() >= timeNs && join.isSettled(timeNs);
  }

  @Override
  public void close(boolean exiting) {
    if (join.waiting() > 0 && yieldIfTakenOver()) {
      return;
    }
    long requested = Shim.gpuagent_requested();
    long nowNs = System.nanoTime();
    watermark.mark(nowNs, requested);
    joined.flushedUnfinished = !isSettled(nowNs - FLUSH_PERIOD_NS);
    Cupti.cuptiActivityFlushAll(Cupti.FLUSH_FORCED);
    // A buffer can come back a little after the flush has returned.
    for (readBuffers();
        watermark.timeNs() < nowNs && System.nanoTime() - nowNs < FLUSH_PERIOD_NS;
        readBuffers()) {
      OwnThreads.pause(HURRIED_FLUSH_PERIOD_NS);
    }
    countLosses();
    join.finish(System.nanoTime());
    if (!exiting) {
      cupti.disable();
    }
  }

  private boolean yieldIfTakenOver() {
    heardNs = System.nanoTime();
    if (cupti.isTakenOver()) {
      readBuffers();
      joined.yielded = true;
      join.finish(System.nanoTime());
      sink.lend(0);
      onYield.accept(CuptiProcess.OTHER_CLIENT);
    }
    return joined.yielded;
  }

  private boolean readBuffers() {
    if (!cupti.shim.take() && decoded.isEmpty()) {
      return false;
    }
    calibrate();
    heardNs = System.nanoTime();
    join();
    for (Shim.Filled buffer; (buffer = cupti.shim.nextTaken()) != null; ) {
      decode(buffer);
      join();
    }
    countMemory();
    return true;
  }

  private void join() {
    for (Activity next; (next = decoded.poll()) != null; ) {
      add(next, heardNs);
    }
  }

  /** After a fault, the buffer is decoded again, or its operations are known to be owed. */
  private void decode(Shim.Filled buffer) {
    Deque<Activity> all = new ArrayDeque<>();
    boolean whole = reader.read(buffer, all::add);
    all.removeIf(activity -> activity instanceof Activity.Run run && isStale(run));
    long runs = all.stream().filter(Activity.Run.class::isInstance).count();
    watermark.received(buffer.sequence());
    cupti.shim.release(buffer);
    sink.announced += runs;
    decoded = all;
    if (!whole) {
      joined.recordsWereLost = true;
      sink.lose(
          Loss.Kind.UNRECORDED,
          "buffers that CUPTI could not read to the end, with the operations in them",
          1,
          null);
      log.warn(
          "CUPTI could not read one of its own buffers to the end: some operations are missing");
    }
  }

  /** Whether it is left over from an earlier recording. */
  private boolean isStale(Activity.Run run) {
    return run.end() != 0 && run.end() + placement.offsetNs < startNs;
  }

  private void add(Activity activity, long nowNs) {
    if (activity instanceof Activity.Link link && link.externalId() >= firstId) {
      join.add(link, nowNs);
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
    if (operation != null) {

      onUse.accept(operation.queue().device());
    }
    join.add(run, operation, nowNs);
  }

  private void countLosses() {
    long[] dropped = new long[1];
    Cupti.cuptiActivityGetNumDroppedRecords(0, 0, dropped);
    long discarded = Shim.gpuagent_take_lost();
    if (discarded > 0) {
      watermark.skipTo(Shim.gpuagent_requested());
    }
    joined.recordsWereLost |= dropped[0] + discarded > 0;
    sink.drop("CUPTI dropped the records", dropped[0]);
    sink.drop("CUPTI's records came faster than they could be read", discarded);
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
}
