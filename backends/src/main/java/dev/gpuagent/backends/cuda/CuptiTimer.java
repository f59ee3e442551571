package dev.gpuagent.backends.cuda;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.backends.cuda.Activities.Allocation;
import dev.gpuagent.backends.cuda.Activities.Link;
import dev.gpuagent.backends.cuda.Activities.Run;
import dev.gpuagent.backends.cuda.Activities.Wait;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.Timing;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.RecordSink;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Records;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tags each Java call for CUPTI, and hands the records that come of it to the {@link Join}. */
final class CuptiTimer implements Timer, Ending, DeviceTimer {
  private static final long FLUSH_PERIOD_NS = 100_000_000;
  private static final long HURRIED_FLUSH_PERIOD_NS = 5_000_000;
  private static final int BUFFERS_A_POLL = 64;

  /** A kernel that never ends holds its buffer, and so the watermark, back. */
  private static final long MEMORY_PATIENCE_NS = 5_000_000_000L;

  /** Never reused, as records of one recording can turn up in the next. */
  private static final AtomicLong IDS = new AtomicLong();

  private final CuptiSource cupti;
  private final Recorder recorder;
  private final RecordSink sink;
  private final Listener listener;
  private final List<Device> devices;
  private final Map<Integer, Device> byCuptiId = new HashMap<>();
  private final CuptiClock clock;
  private final Join join;
  private final Watermark watermark;
  private final MemoryChanges memory;
  private final FlatRecord record = new FlatRecord();
  private final long firstId = IDS.get() + 1;
  private final long startNs;
  private final boolean followsAnother;

  /** The buffer that is being handed over. After a fault, that goes on with the next record. */
  private @Nullable Activities inHand;

  private @Nullable DeviceQueue latestStream;
  private long latestStreamId;
  private long flushedNs = System.nanoTime();
  private long arrivedAtFlush;
  private long memoryUntilNs = Long.MIN_VALUE;

  /** When CUPTI last gave a buffer back, or was seen to be still ours. */
  private long heardNs = flushedNs;

  /** Whether the last flush forced out work that was still queued, which has no times yet. */
  private boolean flushedUnfinished;

  /** No more calls will come. */
  private boolean closing;

  /** {@code onYield} takes the reason, and must give the recorder another timer. */
  record Listener(Consumer<Device> onUse, Consumer<String> onYield, Log log) {}

  /** CUPTI's records are its own from that time, and from that many buffers on. */
  CuptiTimer(
      CuptiSource cupti,
      long startNs,
      long requestedBefore,
      List<Device> devices,
      Recorder recorder,
      Captures captures,
      MemoryChanges memory,
      Listener listener) {
    this.cupti = cupti;
    this.startNs = startNs;
    this.devices = devices;
    this.recorder = recorder;
    this.listener = listener;
    sink = recorder.sink;
    followsAnother = requestedBefore > 0;
    clock = new CuptiClock(cupti::timestamp, System::nanoTime);
    this.memory = memory;
    join = new Join(sink, recorder.budget, captures, memory);
    watermark = new Watermark(startNs, requestedBefore);
  }

  @Override
  public boolean needsSubmissions() {
    return false;
  }

  @Override
  public void post(FlatRecord call, long correlation) {
    call.awaitsWork = true;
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
    if (cupti.isCrowded()) {
      recorder.lendHand();
    }
  }

  @Override
  public void contextEnding(long context) {
    cupti.flush(false);
  }

  @Override
  public Runnable primaryContextMayEnd(int ordinal) {
    contextEnding(0);
    return () -> {};
  }

  @Override
  public void contextEnded(long timeNs) {
    memory.contextEnded(timeNs);
  }

  @Override
  public void accept(Records records, int from, int to) {
    join.accept(records, from, to);
  }

  @Override
  public boolean poll(boolean hurry) {
    long nowNs = System.nanoTime();
    long arrived = join.calls.arrived();
    boolean pressed = hurry || sink.room() < sink.waiting() / 4;
    boolean due =
        nowNs - flushedNs >= (pressed ? HURRIED_FLUSH_PERIOD_NS : FLUSH_PERIOD_NS)
            || arrived - arrivedAtFlush > Math.max(0, sink.room() / 2);
    if (due) {
      flushedNs = nowNs;
      arrivedAtFlush = arrived;
      watermark.mark(nowNs, cupti.requested());
      cupti.flush(false);
      clock.calibrate();
    }
    int read = readBuffers(BUFFERS_A_POLL);
    // Before the calls that wait are taken to have had no work.
    if (nowNs - heardNs >= FLUSH_PERIOD_NS && yieldIfTakenOver()) {
      return false;
    } else if (due || read > 0) {
      release();
    }
    return read == BUFFERS_A_POLL;
  }

  /** Work that no call of ours launched can fill buffers at any time. */
  @Override
  public boolean isBusy() {
    return join.isBusy() || cupti.isCrowded();
  }

  @Override
  public boolean isSettled(long timeNs) {
    return join.settledNs() >= timeNs;
  }

  @Override
  public long memoryUntilNs() {
    return memoryUntilNs;
  }

  @Override
  public void close(boolean exiting) {
    if (yieldIfTakenOver()) {
      return;
    }
    long nowNs = System.nanoTime();
    watermark.mark(nowNs, cupti.requested());
    flushedUnfinished = !isSettled(nowNs - FLUSH_PERIOD_NS);
    closing = true;
    cupti.flush(true);
    // A buffer can come back a little after the flush has returned.
    for (long quietNs = System.nanoTime();
        watermark.timeNs() < nowNs && System.nanoTime() - quietNs < FLUSH_PERIOD_NS; ) {
      if (readBuffers(BUFFERS_A_POLL) > 0) {
        quietNs = System.nanoTime();
      } else {
        OwnThreads.pause(HURRIED_FLUSH_PERIOD_NS);
      }
    }
    finish();
    if (!exiting) {
      cupti.disable();
    }
  }

  private void finish() {
    closing = true;
    readBuffers(Integer.MAX_VALUE);
    countLosses();
    join.finish(System.nanoTime());
    memory.applyUntil(Long.MAX_VALUE);
    sink.lend(0);
  }

  private boolean yieldIfTakenOver() {
    if (!join.hasCalls()) {
      return false;
    }
    heardNs = System.nanoTime();
    if (cupti.isTakenOver()) {
      listener.onYield.accept(CuptiProcess.OTHER_CLIENT);
      join.yielded = true;
      finish();
    }
    return join.yielded;
  }

  private void release() {
    countLosses();
    join.release(
        watermark.timeNs(), closing ? Long.MAX_VALUE : sink.takenUntilNs(), System.nanoTime());
    sink.lend(join.bytes());
    memoryUntilNs =
        Math.max(
            Math.min(join.unjoinedMemoryNs, watermark.timeNs() - Join.GRACE_NS),
            System.nanoTime() - MEMORY_PATIENCE_NS);
    memory.applyUntil(memoryUntilNs);
  }

  /** Buffers stay where they are while the join is full of records whose calls are on their way. */
  private int readBuffers(int most) {
    for (int read = 0; read < most; read++) {
      if (inHand == null) {
        if (!join.hasRoom()) {
          release();
        }
        if (!join.hasRoom()) {
          return read;
        }
        Activities next = cupti.next();
        if (next == null) {
          watermark.drained();
          return read;
        }
        inHand = next;
      }
      handOver(inHand);
      inHand = null;
    }
    return most;
  }

  private void handOver(Activities buffer) {
    if (!buffer.expected) {
      sink.losses.expect(buffer.runs.size());
      buffer.expected = true;
    }
    clock.calibrate();
    heardNs = System.nanoTime();
    buffer.devices.forEach(this::identify);
    for (Link link; (link = buffer.links.peek()) != null; buffer.links.remove()) {
      join.link(link.correlation(), link.externalId() >= firstId ? link.externalId() : 0);
    }
    for (Run run; (run = buffer.runs.poll()) != null; ) {
      if (describe(run)) {
        join.unjoined.add(record, run.correlation(), run.otherCorrelation(), heardNs);
      } else {
        sink.losses.expect(-1);
      }
    }
    for (Allocation allocation; (allocation = buffer.allocations.poll()) != null; ) {
      hold(allocation);
    }
    for (Wait wait; (wait = buffer.waits.poll()) != null; ) {
      record.clear();
      record.note = wait.durationNs();
      join.unjoined.add(record, wait.correlation(), 0, heardNs);
    }
    watermark.received(buffer.sequence);
    if (!buffer.whole) {
      join.lost.addUncounted(heardNs);
      sink.losses.add(
          Loss.Kind.UNRECORDED,
          "buffers that CUPTI could not read to the end, with the operations in them",
          1);
      sink.losses.add(Loss.Kind.FAULT, "CUPTI could not read one of its own buffers to the end", 1);
      listener.log.warn(
          "CUPTI could not read one of its own buffers to the end: some operations are missing");
    }
  }

  /** Makes it the {@link #record}. False if it is left over from an earlier recording. */
  private boolean describe(Run run) {
    Device device = device(run.device());
    CuptiClock.Span span =
        run.start() == 0 || run.end() == 0 ? null : clock.toHost(run.start(), run.end());
    record.clear();
    record.startNs = span == null ? heardNs : span.startNs();
    if (span == null || device == null) {
      boolean unfinished = run.end() == 0 && (run.start() != 0 || flushedUnfinished);
      sink.symbols.setWork(record, run.work(), List.of());
      record.untimedBecause =
          sink.symbols.names.idOf(unfinished ? UNFINISHED : "CUPTI gave no timestamps");
      return true;
    } else if (followsAnother && span.startNs() + span.durationNs() < startNs) {
      return false;
    }
    sink.symbols.setOperation(
        record,
        new Operation(
            stream(device, run.stream()),
            run.work(),
            span.startNs(),
            span.durationNs(),
            Timing.DEVICE,
            run.attributes()));
    return true;
  }

  private DeviceQueue stream(Device device, int id) {
    if (latestStream == null || latestStreamId != id || latestStream.device().id() != device.id()) {
      listener.onUse.accept(device);
      latestStream = new DeviceQueue(device, Cuda.NAME, "stream " + Integer.toUnsignedLong(id));
      latestStreamId = id;
    }
    return latestStream;
  }

  private void identify(int cuptiId, UUID uuid) {
    devices.stream()
        .filter(device -> Objects.equals(uuid, device.uuid()))
        .forEach(device -> byCuptiId.put(cuptiId, device));
  }

  /** Without a record that says otherwise, CUPTI's id is the ordinal. */
  private @Nullable Device device(int id) {
    return byCuptiId.getOrDefault(id, id >= 0 && id < devices.size() ? devices.get(id) : null);
  }

  private void hold(Allocation allocation) {
    Device device = device(allocation.device());
    long timeNs = requireNonNull(clock.toHost(allocation.time(), allocation.time())).startNs();
    if (device != null && allocation.address() != 0 && !(followsAnother && timeNs < startNs)) {
      MemoryChanges.describe(allocation, device, Math.max(startNs, timeNs), record);
      join.unjoined.add(record, allocation.correlation(), 0, heardNs);
    }
  }

  private void countLosses() {
    long nowNs = System.nanoTime();
    join.lost.add("CUPTI dropped the records", cupti.takeDropped(), nowNs);
    long discarded = cupti.takeDiscarded();
    join.lost.add("CUPTI's records came faster than they could be read", discarded, nowNs);
    if (discarded > 0) {
      watermark.discarded(cupti.requested());
    }
  }
}
