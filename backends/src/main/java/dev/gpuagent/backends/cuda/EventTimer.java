package dev.gpuagent.backends.cuda;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Timing;
import dev.gpuagent.recorder.EventPoller;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Records;
import dev.gpuagent.recorder.WaitingCalls;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Times launches and copies between two CUDA events, where CUPTI cannot be had. A record has the
 * first as its marker.
 */
final class EventTimer extends EventPoller implements Timer {
  private static final long CONTEXT_END_WAIT_NS = 500_000_000;

  /** Enough for the event behind work that the program has waited for. */
  private static final long RELEASE_WAIT_NS = 2_000_000;

  private final Map<Long, EventContext> byHandle = new ConcurrentHashMap<>();
  private final Map<Integer, EventContext> byNumber = new ConcurrentHashMap<>();
  private final AtomicInteger contextCount = new AtomicInteger();
  private final List<Device> devices;
  private final Recorder recorder;
  private final Consumer<Device> onUse;
  private final FlatRecord tagged = new FlatRecord();
  private final int[] statuses = new int[WaitingCalls.BATCH];
  private final long[] durationsNs = new long[WaitingCalls.BATCH];
  private volatile boolean closed;

  EventTimer(List<Device> devices, Recorder recorder, Consumer<Device> onUse) {
    super(recorder.sink);
    this.devices = devices;
    this.recorder = recorder;
    this.onUse = onUse;
  }

  @Override
  public Ending begin(FlatRecord record, @Nullable Submission submission) {
    if (submission == null) {
      return record.callKind == CallKind.LIBRARY || record.callKind == CallKind.COPY
          ? call ->
              untimed(call, "without CUPTI, the work of a library or hooked call cannot be seen")
          : recorder::post;
    }
    int[] capture = new int[1];
    // This fails for the default stream while another is captured, which an event would spoil.
    boolean usable = Driver.cuStreamIsCapturing(submission.stream(), capture) == Driver.SUCCESS;
    if (usable && capture[0] != 0) {
      // Nothing runs now, and an event would become part of the program's graph.
      return recorder::post;
    }
    record.kernel = recorder.symbols.kernels.idOf(Kernel.named(submission.work().name()));
    if (!recorder.hasRoom()) {
      return call -> untimed(call, CROWDED_OUT);
    }
    EventContext context = usable ? currentContext() : null;
    long before = context == null ? 0 : context.record(submission.stream());
    return call -> end(call, submission, context, before);
  }

  @Override
  public boolean needsSubmissions() {
    return true;
  }

  /** The hooks go on seeing calls after another client has taken CUPTI's records over. */
  @Override
  public void post(FlatRecord call, long correlation) {
    if (call.kind == OperationKind.OTHER) {
      recorder.post(call);
    } else {
      untimed(call, Join.YIELDED);
    }
  }

  /** Destroying a context waits for its work, so a short wait here delays nothing. */
  @Override
  public void contextEnding(long handle) {
    EventContext context = byHandle.get(handle);
    if (context != null) {
      awaitWork(context, CONTEXT_END_WAIT_NS);
      int[] mode = relaxCapture();
      try {
        context.close();
      } finally {
        forget(context);
        Driver.cuThreadExchangeStreamCaptureMode(mode);
      }
    }
  }

  @Override
  public Runnable primaryContextMayEnd(int ordinal) {
    EventContext context = byHandle.get(Driver.primaryContext(ordinal));
    if (context == null) {
      return () -> {};
    }
    awaitWork(context, RELEASE_WAIT_NS);
    Runnable afterwards =
        () -> {
          if (Driver.primaryContext(ordinal) == 0) {
            forget(context);
          } else {
            context.suspend(false);
          }
        };
    context.suspend(true);
    return afterwards;
  }

  /** Those without a lane were tagged for CUPTI, before another client took that over. */
  @Override
  public void accept(Records batch, int from, int to) {
    if (batch.lane(from) != 0) {
      super.accept(batch, from, to);
      return;
    }
    for (int i = from; i < to && batch.get(i, tagged).form == FlatRecord.Form.CALL; i++) {
      sink.add(tagged);
      Join.lose(sink, tagged, Join.YIELDED);
    }
  }

  @Override
  public boolean poll(boolean hurry) {
    if (!isBusy()) {
      return false;
    }
    int[] mode = relaxCapture();
    try {
      return super.poll(hurry);
    } finally {
      Driver.cuThreadExchangeStreamCaptureMode(mode);
    }
  }

  @Override
  public void close(boolean exiting) {
    closed = true;
    relaxCapture();
    super.close(exiting);
    byNumber.values().forEach(EventContext::close);
  }

  @Override
  public void abandon(FlatRecord call) {
    EventContext context = contextOf(call.lane);
    if (context != null) {
      context.recycle(call.marker);
      context.recycle(call.event);
    }
  }

  @Override
  protected void setAside(FlatRecord call) {
    EventContext context = contextOf(call.lane);
    if (context != null) {
      context.keep(call.marker);
      context.keep(call.event);
    }
  }

  @Override
  protected int read(Records batch, int count, boolean untilUnfinished, boolean[] over) {
    EventContext context = contextOf(batch.lane(0));
    for (int i = 0; i < count; i++) {
      statuses[i] = context == null ? Driver.SUCCESS : context.query(batch.event(i));
      if (statuses[i] == Driver.NOT_READY) {
        return i;
      }
      over[i] = true;
      durationsNs[i] =
          context == null || statuses[i] != Driver.SUCCESS
              ? -1
              : context.elapsedNs(batch.marker(i), batch.event(i));
    }
    return count;
  }

  @Override
  protected @Nullable String time(Records batch, int index) {
    EventContext context = contextOf(batch.lane(index));
    long before = batch.marker(index);
    if (context == null) {
      return "its context was destroyed first";
    }
    context.recycle(batch.event(index));
    if (durationsNs[index] < 0) {
      context.recycle(before);
      return statuses[index] == Driver.SUCCESS
          ? "CUDA events gave no time"
          : "the work failed on the device with " + Driver.errorName(statuses[index]);
    }
    long startNs = context.startNs(before, batch.startNs(index), durationsNs[index]);
    batch.time(index, Timing.CUDA_EVENTS, startNs, durationsNs[index]);
    return null;
  }

  private void end(
      FlatRecord call, Submission submission, @Nullable EventContext context, long before) {
    long after =
        context == null || before == 0 || call.error != 0 ? 0 : context.record(submission.stream());
    if (context == null || after == 0) {
      if (context != null) {
        context.recycle(before);
      }
      untimed(call, "no CUDA event could be recorded on its stream");
      return;
    }
    recorder.symbols.setWork(call, submission.work(), submission.attributes().get());
    context.place(call, submission.stream(), recorder.symbols);
    call.marker = before;
    call.event = after;
    call.awaitsWork = true;

    recorder.post(call);
  }

  private void untimed(FlatRecord call, String reason) {
    call.untimedBecause = call.error == 0 ? recorder.symbols.names.idOf(reason) : 0;
    recorder.post(call);
  }

  private void awaitWork(EventContext context, long patienceNs) {
    long startNs = System.nanoTime();
    recorder.hurryUntil(
        () -> calls.oldestNs(lane -> EventContext.numberOf(lane) == context.number) > startNs,
        startNs + patienceNs);
  }

  private void forget(EventContext context) {
    byHandle.remove(context.handle);
    byNumber.remove(context.number);
    context.suspend(true);
  }

  private @Nullable EventContext contextOf(int lane) {
    return byNumber.get(EventContext.numberOf(lane));
  }

  private @Nullable EventContext currentContext() {
    long handle = Driver.currentContext();
    EventContext context = byHandle.get(handle);
    if (context != null || handle == 0 || closed) {
      return context;
    }
    int ordinal = Driver.currentDevice();
    if (ordinal < 0 || ordinal >= devices.size()) {
      return null;
    }
    onUse.accept(devices.get(ordinal));
    return byHandle.computeIfAbsent(
        handle,
        unused -> {
          int number =
              1 + contextCount.getAndIncrement() % EventContext.numberOf(Integer.MAX_VALUE);
          EventContext made = new EventContext(handle, number, devices.get(ordinal));
          byNumber.put(number, made);
          return made;
        });
  }

  /** In any other mode, querying an event spoils a capture that another thread has begun. */
  private static int[] relaxCapture() {
    int[] mode = {Driver.CAPTURE_MODE_RELAXED};
    Driver.cuThreadExchangeStreamCaptureMode(mode);
    return mode;
  }
}
