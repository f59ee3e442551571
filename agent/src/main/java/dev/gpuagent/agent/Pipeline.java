package dev.gpuagent.agent;

import dev.gpuagent.agent.live.Exporters;
import dev.gpuagent.agent.live.LiveFigures;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.output.GcPauses;
import dev.gpuagent.agent.output.SummaryThread;
import dev.gpuagent.agent.output.ThisProcess;
import dev.gpuagent.agent.output.TraceThread;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.backends.Devices;
import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.KnownClasses;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.Interception;
import dev.gpuagent.instrumentation.calls.MissedCalls;
import dev.gpuagent.instrumentation.calls.OtherDoor;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.host.RecordingMemory;
import dev.gpuagent.instrumentation.idle.IdleSampler;
import dev.gpuagent.instrumentation.natives.NativeInterception;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.instrumentation.stack.Origins;
import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.RecordSink;
import dev.gpuagent.recorder.Recorder;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The running parts of a recording, from the handlers' session to the trace file. */
final class Pipeline {
  private static final long OPENING_WAIT_NS = 20_000_000_000L;
  private static final long SENSOR_WAIT_NS = 1_200_000_000;

  final Session session;
  final LiveFigures live;
  private final Exporters exporters;
  private final Supplier<ProcessInfo> described;
  private final RecordingMemory memory = new RecordingMemory();
  private final Recorder recorder;
  private final Devices devices;
  private final TraceThread trace;
  private final SummaryThread summary;
  private final GcPauses pauses;
  private final MissedCalls missed;
  private final @Nullable IdleSampler sampler;
  private final @Nullable QuickHash quickHash;
  private final Log log;
  private final Interception interception;
  private final int mailboxBytes;
  private @Nullable ProcessInfo process;

  /** The agent's native code must be usable. Nothing runs until {@link #start}. */
  Pipeline(Options options, KnownClasses known, Hooks hooks, Interception interception, Log log) {
    this.log = log;
    long startNs = System.nanoTime();
    Budget budget = new Budget(options.memoryBytes, memory::buffer);
    this.interception = interception;
    mailboxBytes = budget.bytesFor(Budget.Share.MAILBOX);
    recorder = new Recorder(budget, options.siteRules(), options.timeline, log);
    devices = new Devices(recorder, options.energy, log);
    CallPaths paths =
        options.stacks
            ? interception.newCallPaths(
                new Origins(known::isBindingPackage, hooks::match), recorder.symbols.paths, budget)
            : null;
    GpuApi.Context context = new GpuApi.Context(recorder, budget, devices, options.forApis, log);
    session =
        new Session(
            recorder,
            known.apis().stream().map(api -> api.newBackend(context)).toList(),
            paths,
            log,
            devices);
    quickHash = options.stacks ? interception.quickHash : null;
    pauses = new GcPauses(recorder::offer, log);
    described = () -> describe(options, startNs);
    trace = new TraceThread(recorder, options, described, log);
    live = new LiveFigures(options.siteRules(), log);
    exporters = new Exporters(options, live, log);
    summary = new SummaryThread(recorder, trace, live, described, this::prepare, log);
    missed = interception.missed;
    // Samples are of use only beside the calls on the timeline.
    sampler =
        paths != null && options.timeline
            ? new IdleSampler(recorder, paths::describe, () -> described.get().name(), log)
            : null;
  }

  void start() {
    exporters.start(described);
    trace.start();
    summary.start();
    recorder.start(
        this::bookMissed,
        stop -> {
          pauses.close();
          devices.close(stop.timeNs() + SENSOR_WAIT_NS);
        });
    if (sampler != null) {
      sampler.start();
    }
  }

  /** Null until it is open. */
  @Nullable Path tracePath() {
    return trace.path();
  }

  long operations() {
    return recorder.sink.operations();
  }

  /** Why the trace cannot be written, or null. */
  @Nullable String awaitTrace() {
    trace.opened.await(System.nanoTime() + OPENING_WAIT_NS);
    return trace.failure();
  }

  NativeInterception newNativeDoor() {
    return new NativeInterception(session, missed, interception.quickHash, mailboxBytes);
  }

  /** The line about the doors follows the summary. */
  Reply stop(boolean exiting, long timeoutMs, String doors) {
    long deadlineNs = System.nanoTime() + timeoutMs * 1_000_000;
    recorder.stop(exiting);
    summary.done.await(deadlineNs);
    trace.closed.await(deadlineNs);
    if (!exiting) {
      discardMemory();
    }
    exporters.await(deadlineNs);
    if (quickHash != null) {
      log.detail(quickHash.describe());
    }
    if (!trace.ended.isOpen()) {
      log.warn("the trace lacks its end, as the disk, the driver or the machine was too slow");
    }
    String text = summary.text();
    return text == null
        ? Reply.refusal("")
        : new Reply(
            trace.failure() == null,
            Objects.toString(trace.path(), ""),
            text + doors + trace.hint());
  }

  /**
   * A thread that is stuck in a driver or on the disk still needs it, and leaves it to the
   * collector.
   */
  private void discardMemory() {
    if (recorder.ending() != null && summary.done.isOpen() && trace.closed.isOpen()) {
      memory.discard();
    }
  }

  private void bookMissed(RecordSink sink) {
    missed.book(sink, session);
    OtherDoor door = session.nativeDoor;
    if (door != null) {
      door.book(sink);
    }
  }

  private void prepare() {
    if (quickHash != null) {
      quickHash.start();
    }
    pauses.start();
  }

  private synchronized ProcessInfo describe(Options options, long startNs) {
    if (process == null) {
      process = ThisProcess.describe(options, startNs);
    }
    return process;
  }
}
