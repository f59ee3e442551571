package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.Backend;
import dev.gpuagent.backends.Collector;
import dev.gpuagent.backends.HostCall;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.EventSink;
import dev.gpuagent.trace.model.Loss;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Times launches and copies between two CUDA events, where CUPTI cannot be had. */
final class EventTimer implements Timer, Backend {
  private static final long CONTEXT_END_WAIT_NS = 500_000_000;

  private final Map<Long, EventContext> contexts = new ConcurrentHashMap<>();
  private final Queue<EventContext.Outcome> outcomes = new ConcurrentLinkedQueue<>();
  private final List<Device> devices;
  private final Collector collector;
  private volatile boolean closed;

  EventTimer(List<Device> devices, Collector collector) {
    this.devices = devices;
    this.collector = collector;
  }

  @Override
  public Ending begin(HostCall call, @Nullable Submission submission) {
    if (submission == null) {
      return call.kind == CallKind.LIBRARY
          ? () ->
              untimed(call, "without CUPTI, the work of a library or hooked call cannot be seen")
          : () -> collector.inbox.post(call);
    }
    int[] capture = new int[1];
    // This fails for the default stream while another is captured, which an event would spoil.
    boolean usable = Driver.cuStreamIsCapturing(submission.stream(), capture) == Driver.SUCCESS;
    if (usable && capture[0] != 0) {
      // Nothing runs now, and an event would become part of the program's graph.
      return () -> collector.inbox.post(call);
    }
    EventContext context = currentContext();
    long before = context == null || !usable ? 0 : context.record(submission.stream());
    return () -> {
      long after =
          context == null || before == 0 || call.error != null
              ? 0
              : context.record(submission.stream());
      if (context == null
          || after == 0
          || !context.add(new EventContext.Bracket(call, submission, before, after))) {
        if (context != null) {
          context.recycle(before);
          context.recycle(after);
        }
        untimed(call, "no CUDA event could be recorded on its stream");
      }
    };
  }

  /** Destroying a context waits for its work, so a short wait here delays nothing. */
  @Override
  public void contextEnding(long handle) {
    long startNs = System.nanoTime();
    for (EventContext context : List.copyOf(contexts.values())) {
      if (handle == 0 || context.handle == handle) {
        int[] mode = relaxCapture();
        for (context.collect(outcomes::add);
            !context.isSettled(startNs) && System.nanoTime() - startNs < CONTEXT_END_WAIT_NS;
            context.collect(outcomes::add)) {
          LockSupport.parkNanos(200_000);
        }
        contexts.remove(context.handle);
        context.close("its context was destroyed first", outcomes::add);
        Driver.cuThreadExchangeStreamCaptureMode(mode);
      }
    }
  }

  @Override
  public void poll(EventSink sink, boolean hurry) {
    relaxCapture();
    contexts.values().forEach(context -> context.collect(outcomes::add));
    report(sink);
  }

  @Override
  public boolean isSettled(long timeNs) {
    return contexts.values().stream().allMatch(context -> context.isSettled(timeNs))
        && outcomes.isEmpty();
  }

  @Override
  public void close(EventSink sink, boolean exiting) {
    closed = true;
    contexts.values().forEach(context -> context.close(UNFINISHED, outcomes::add));
    report(sink);
  }

  private void report(EventSink sink) {
    Map<String, Long> untimed = new HashMap<>();
    for (EventContext.Outcome next; (next = outcomes.poll()) != null; ) {
      sink.accept(
          next.call().with(next.operation() == null ? List.of() : List.of(next.operation())));
      collector.inbox.free();
      if (next.reason() != null) {
        untimed.merge(next.reason(), 1L, Long::sum);
      }
    }
    untimed.forEach(
        (reason, count) ->
            sink.accept(new Loss(System.nanoTime(), Loss.Kind.UNTIMED, reason, count)));
  }

  private void untimed(HostCall call, String reason) {
    outcomes.add(new EventContext.Outcome(call, null, call.error == null ? reason : null));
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
    collector.devices.use(devices.get(ordinal));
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
