package dev.gpuagent.backends.cuda;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Recorder;
import dev.gpuagent.recorder.Records;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Times launches and copies between two CUDA events, where CUPTI cannot be had. */
final class EventTimer implements Timer, DeviceTimer {
  private static final long CONTEXT_END_WAIT_NS = 500_000_000;

  /** Enough for the event behind work that the program has waited for. */
  private static final long RELEASE_WAIT_NS = 2_000_000;

  private static final String DESTROYED = "its context was destroyed first";

  private final Map<Long, EventContext> contexts = new ConcurrentHashMap<>();
  private final Queue<EventContext.Outcome> outcomes = new ConcurrentLinkedQueue<>();
  private final List<Device> devices;
  private final Recorder recorder;
  private final Consumer<Device> onUse;
  private final int maxWaiting;
  private final AtomicInteger waiting = new AtomicInteger();
  private final AtomicLong bracketed = new AtomicLong();
  private long announced;
  private volatile boolean closed;

  EventTimer(List<Device> devices, Recorder recorder, Budget budget, Consumer<Device> onUse) {
    this.devices = devices;
    this.recorder = recorder;
    this.onUse = onUse;
    maxWaiting = budget.bytesFor(Budget.Share.CUDA_CALLS) / Join.BYTES_PER_CALL;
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
    record.name = recorder.symbols.names.idOf(submission.work().name());
    if (waiting.get() >= maxWaiting && !(recorder.lendHand() && waiting.get() < maxWaiting)) {
      return call -> untimed(call, CROWDED_OUT);
    }
    EventContext context = currentContext();
    long before = context == null || !usable ? 0 : context.record(submission.stream());
    return call -> {
      long after =
          context == null || before == 0 || call.error != 0
              ? 0
              : context.record(submission.stream());
      if (context != null && after != 0) {
        bracketed.incrementAndGet();
        call.counted = true;
        waiting.incrementAndGet();
        if (context.add(new EventContext.Bracket(call.copy(), submission, before, after))) {
          return;
        }
        waiting.decrementAndGet();
      }
      if (context != null) {
        context.recycle(before);
        context.recycle(after);
      }
      untimed(call, "no CUDA event could be recorded on its stream");
    };
  }

  /** Destroying a context waits for its work, so a short wait here delays nothing. */
  @Override
  public void contextEnding(long handle) {
    EventContext context = contexts.get(handle);
    if (context != null) {
      int[] mode = relaxCapture();
      try {
        awaitWork(context, CONTEXT_END_WAIT_NS);
        contexts.remove(handle);
        context.close(DESTROYED, outcomes::add);
      } finally {
        Driver.cuThreadExchangeStreamCaptureMode(mode);
      }
    }
  }

  @Override
  public Runnable primaryContextMayEnd(int ordinal) {
    EventContext context = contexts.get(Driver.primaryContext(ordinal));
    if (context == null) {
      return () -> {};
    }
    int[] mode = relaxCapture();
    try {
      awaitWork(context, RELEASE_WAIT_NS);
    } finally {
      Driver.cuThreadExchangeStreamCaptureMode(mode);
    }
    Runnable afterwards =
        () -> {
          if (Driver.primaryContext(ordinal) == 0) {
            contexts.remove(context.handle);
            context.close(DESTROYED, outcomes::add);
          } else {
            context.suspend(false);
          }
        };
    context.suspend(true);
    return afterwards;
  }

  private void awaitWork(EventContext context, long patienceNs) {
    long startNs = System.nanoTime();
    for (context.collect(outcomes::add);
        !context.isSettled(startNs) && System.nanoTime() - startNs < patienceNs;
        context.collect(outcomes::add)) {
      LockSupport.parkNanos(200_000);
    }
  }

  /** Takes only calls that were tagged for CUPTI before another client took that over. */
  @Override
  public void accept(Records records, int from, int to) {
    for (int i = from; i < to; i++) {
      FlatRecord call = records.get(i, new FlatRecord());
      if (call.form == FlatRecord.Form.CALL) {
        recorder.sink.add(call);
        JoinedWork.loseToOtherClient(recorder.sink, call);
      }
    }
  }

  @Override
  public boolean poll(boolean hurry) {
    if (isBusy()) {
      int[] mode = relaxCapture();
      try {
        contexts.values().forEach(context -> context.collect(outcomes::add));
      } finally {
        Driver.cuThreadExchangeStreamCaptureMode(mode);
      }
      report();
    }
    return false;
  }

  @Override
  public boolean isBusy() {
    return waiting.get() != 0;
  }

  @Override
  public boolean isSettled(long timeNs) {
    return contexts.values().stream().allMatch(context -> context.isSettled(timeNs))
        && outcomes.isEmpty();
  }

  @Override
  public void close(boolean exiting) {
    closed = true;
    relaxCapture();
    contexts.values().forEach(context -> context.close(UNFINISHED, outcomes::add));
    report();
  }

  private void report() {
    long all = bracketed.get();
    recorder.sink.announced += all - announced;
    announced = all;
    for (EventContext.Outcome next; (next = outcomes.poll()) != null; ) {
      waiting.decrementAndGet();
      if (next.operation() == null) {
        recorder.sink.addUntimed(next.call(), requireNonNull(next.reason()));
      } else {
        recorder.symbols.setOperation(next.call(), next.operation());
        recorder.sink.add(next.call());
      }
    }
    recorder.sink.lend((long) waiting.get() * Join.BYTES_PER_CALL);
  }

  private void untimed(FlatRecord call, String reason) {
    call.untimedBecause = call.error == 0 ? recorder.symbols.names.idOf(reason) : 0;
    recorder.post(call);
  }

  private @Nullable EventContext currentContext() {
    long handle = Driver.currentContext();
    EventContext context = contexts.get(handle);
    if (context != null || handle == 0 || closed) {
      return context;
    }
    int ordinal = Driver.currentDevice();
    if (ordinal < 0 || ordinal >= devices.size()) {
      return null;
    }
    onUse.accept(devices.get(ordinal));
    return contexts.computeIfAbsent(
        handle, unused -> new EventContext(handle, devices.get(ordinal)));
  }

  /** In any other mode, querying an event spoils a capture that another thread has begun. */
  private static int[] relaxCapture() {
    int[] mode = {Driver.CAPTURE_MODE_RELAXED};
    Driver.cuThreadExchangeStreamCaptureMode(mode);
    return mode;
  }
}
