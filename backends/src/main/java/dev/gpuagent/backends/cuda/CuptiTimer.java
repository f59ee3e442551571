package dev.gpuagent.backends.cuda;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Loss;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.RecordSink;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Records;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tags each Java call for CUPTI, and hands the records that come of it to the {@link Join}. */
final class CuptiTimer implements Timer, Ending, DeviceTimer {
  private static final long FLUSH_PERIOD_NS = 100_000_000;
  private static final long IDLE_FLUSH_PERIOD_NS = 1_000_000_000;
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
  private final CuptiClock clock;
  private final Join join;
  private final Watermark watermark;
  private final MemoryChanges memory;
  private final BufferReader reader;

  /** Whether a buffer is being handed over. */
  private boolean inHand;

  private long flushedNs = System.nanoTime();
  private long arrivedAtFlush;
  private long memoryUntilNs = Long.MIN_VALUE;

  /** When CUPTI last gave a buffer back, or was seen to be still ours. */
  private long heardNs = flushedNs;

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
    this.recorder = recorder;
    this.listener = listener;
    sink = recorder.sink;
    clock = new CuptiClock(cupti::timestamp, System::nanoTime);
    this.memory = memory;
    join = new Join(sink, recorder.budget, captures, memory);
    watermark = new Watermark(startNs, requestedBefore);
    BufferReader.Start start = new BufferReader.Start(startNs, IDS.get() + 1, requestedBefore > 0);
    reader = new BufferReader(cupti.buffer(), clock, join, sink, devices, listener.onUse, start);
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
    CuptiBuffers.pushId(call.event);
    return this;
  }

  @Override
  public void leave() {
    CuptiBuffers.popId();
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
    if (!pressed && nowNs - flushedNs < IDLE_FLUSH_PERIOD_NS && isIdle()) {
      return false;
    }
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

  @Override
  public boolean isBusy() {
    return join.isBusy() || cupti.isCrowded();
  }

  /** Work that no call of ours launched can fill buffers at any time. */
  @Override
  public long longestPauseNs() {
    return FLUSH_PERIOD_NS;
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
    reader.flushedUnfinished = !isSettled(nowNs - FLUSH_PERIOD_NS);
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

  private boolean isIdle() {
    return !inHand && !join.isBusy() && watermark.hasAll(cupti.requested());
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
      if (!inHand) {
        if (!join.hasRoom()) {
          release();
        }
        if (!join.hasRoom()) {
          return read;
        }
        reader.rewind();
        inHand = cupti.next();
        if (!inHand) {
          watermark.drained();
          return read;
        }
      }
      handOver(cupti.buffer());
      inHand = false;
    }
    return most;
  }

  private void handOver(CuptiBuffer buffer) {
    clock.calibrate();
    heardNs = System.nanoTime();
    reader.read(heardNs);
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
