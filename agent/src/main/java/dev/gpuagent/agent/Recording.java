package dev.gpuagent.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.agent.live.LiveFigures;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.output.GcPauses;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import dev.gpuagent.backends.Devices;
import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.MemoryFailures;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.Interception;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.Ranges;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.RecordingMemory;
import dev.gpuagent.instrumentation.host.SignalGuard;
import dev.gpuagent.instrumentation.host.SignalRepair;
import dev.gpuagent.instrumentation.host.TemporaryFile;
import dev.gpuagent.instrumentation.idle.IdleSampler;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.instrumentation.natives.NativeInterception;
import dev.gpuagent.instrumentation.natives.UnseenApis;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.instrumentation.stack.Origins;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.Recorder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One recording. At first it only looks at class names. A binding's class connects it to the calls,
 * and the first call starts the recorder and its readers.
 */
final class Recording implements Supplier<@Nullable Session> {
  private static final String UNRECORDED = "nothing is recorded, because ";
  private static final long SENSOR_WAIT_NS = 1_200_000_000;

  final Options options;

  /** Names the request that started it; "" if it started with the program. */
  final String token;

  /** Whether a caller in another process waits for the summary. */
  final boolean awaited;

  /** The names of the bindings whose calls bytecode interception sees. */
  final Set<String> bindings = new CopyOnWriteArraySet<>();

  /** Whether a native library is in use whose hooks wait for the end of the delay. */
  volatile boolean lacksHooks;

  final SignalGuard signals;
  private final Profiler profiler;
  private final Log log;
  private final boolean attached;
  private final Hooks hooks;
  private final Schedule schedule;
  private final ClassListener classes;
  private final NativeUseDetector natives;

  /** Null unless calls are being recorded. */
  private volatile @Nullable Session session;

  private volatile boolean attaching;
  private @Nullable Interception connected;
  private @Nullable Interception connectedForRanges;
  private @Nullable Ranges ranges;
  private @Nullable String rangesLacking;
  private @Nullable Parts parts;
  private @Nullable String firstGpuCode;
  private @Nullable String unusable;
  private boolean ended;

  private record Parts(Session session, Outputs outputs, RecordingMemory memory) {}

  /** The request is null for one that starts with the program. */
  Recording(Profiler profiler, Options options, @Nullable Request request) {
    this.profiler = profiler;
    this.options = options;
    attached = request != null;
    token = request == null ? "" : request.token();
    awaited = request != null && request.verb() == Request.Verb.START_AND_WAIT;
    log = profiler.console;
    hooks = new Hooks(options.hooks);
    TemporaryFile.useFolder(options.tmpdir);
    schedule = new Schedule(options);
    signals = new SignalGuard(profiler.instrumentation, log);
    natives = new NativeUseDetector(profiler, this);
    classes = new ClassListener(profiler, this, natives, hooks);
  }

  void awaitGpuCode() {
    classes.open();
    if (!hooks.isEmpty()) {
      // So that there is an exit hook, to say if nothing matched.
      connect();
    }
    if (options.nativeMode == Options.NativeMode.ON) {
      natives.start();
    }
  }

  /** Whoever attached learns at once of a trace that cannot be written. */
  Reply startNow() {
    attaching = true;
    signals.guardOrRepair();
    classes.open();
    connect();
    Parts started = parts();
    String failure =
        started != null
            ? started.outputs.awaitTrace()
            : requireNonNullElse(unusable, "the recording has ended");
    if (failure == null && natives.start()) {
      LibraryListener.awaitHooks();
    }
    attaching = false;
    startSchedule();
    return failure == null ? status() : Reply.refusal(failure);
  }

  /** Takes the name of a class or a library. Null once the recording has ended. */
  @Nullable Interception gpuCodeSeen(String name) {
    synchronized (this) {
      firstGpuCode = requireNonNullElse(firstGpuCode, name);
    }
    if (!attached) {
      startSchedule();
    }
    return connect();
  }

  /** Unlike GPU code, it starts nothing. Null once the recording has ended. */
  @Nullable Interception rangeSourceSeen() {
    Interception interception = profiler.interception();
    synchronized (this) {
      if (!ended) {
        connectedForRanges = interception;
        interception.connectRanges(ranges());
      }
      return ended ? null : interception;
    }
  }

  /** Says so only once a GPU is in use, as nothing is lost before that. */
  synchronized void lacksRanges(String why) {
    rangesLacking = why;
    if (parts != null) {
      log.warn(why);
    }
  }

  /** Null during the delay, and if nothing can be recorded. */
  @Nullable NativeInterception newNativeInterception() {
    Interception interception = gpuCodeSeen("a GPU library");
    Parts started = interception == null || get() == null ? null : parts();
    return interception == null || started == null
        ? null
        : new NativeInterception(
            started.session,
            interception.missed,
            interception.quickHash,
            started.session.recorder.budget.bytesFor(Budget.Share.MAILBOX) / 2);
  }

  /** Asked at every intercepted call. */
  @Override
  public @Nullable Session get() {
    Session running = session;
    if (running != null || schedule.elapsedNs() < 0) {
      return running;
    }
    Faults.requireStack();
    return OwnThreads.privileged(this::startSession);
  }

  /** Null until the first call. */
  synchronized @Nullable LiveFigures live() {
    return parts == null ? null : parts.outputs.live;
  }

  /** Marks the figures as not complete, if there are any. */
  synchronized void blame(Throwable fault) {
    if (parts != null) {
      parts.session.recorder.faults.costly = fault;
    }
  }

  synchronized Reply status() {
    long elapsedNs = schedule.elapsedNs();
    String trace = parts == null ? "" : Objects.toString(parts.outputs.trace.path(), "");
    if (!options.traced) {
      return new Reply(true, "", "recording for top, without a trace");
    } else if (schedule.isRunning() && elapsedNs < 0) {
      return new Reply(true, trace, "recording starts in " + Units.time(-elapsedNs));
    } else if (parts == null || trace.isEmpty()) {
      return new Reply(true, trace, "waiting for the first GPU call");
    }
    String where = "recording to " + Text.printable(trace) + " for " + Units.time(elapsedNs);
    long operations = parts.session.recorder.sink.operations();
    return new Reply(true, trace, where + ", " + operations + " operations so far");
  }

  /** The text of the reply is the summary. */
  Reply finish(boolean exiting, long timeoutMs) {
    long deadlineNs = System.nanoTime() + timeoutMs * 1_000_000;
    Parts started;
    boolean first;
    synchronized (this) {
      first = !ended;
      ended = true;
      session = null;
      if (ranges != null) {
        ranges.recordIn(null);
      }
      started = parts;
      if (started != null && first) {
        started.session.recorder.sink.programGoesOn = !exiting;
        started.session.recorder.sink.cutOffNs = System.nanoTime();
      }
      if (connected != null) {
        connected.connect(null);
      }
      if (connectedForRanges != null) {
        connectedForRanges.connectRanges(null);
      }
    }
    schedule.cancel();
    for (String hook : first ? hooks.unmatched() : List.<String>of()) {
      log.warn("hook=" + hook + " matched no method of a class that was loaded");
    }
    String note = natives.close(exiting, timeoutMs / 3);
    if (started != null) {
      started.session.recorder.stop(exiting, timeoutMs * 1_000_000);
    }
    Reply reply =
        started == null
            ? new Reply(true, "", nothingRecorded())
            : awaitEnd(started, exiting, deadlineNs, note);
    if (!exiting) {
      classes.close();
      signals.close();
    }
    return first ? reply : Reply.refusal("");
  }

  private Reply awaitEnd(Parts started, boolean exiting, long deadlineNs, String note) {
    Reply reply = started.outputs.awaitEnd(deadlineNs, note);
    if (options.stacks) {
      log.detail(profiler.interception().quickHash.describe());
    }
    if (!exiting) {
      // A thread that is stuck in a driver or on the disk still needs it, and leaves it to the
      // collector.
      if (started.session.recorder.ending() != null && started.outputs.haveEnded()) {
        started.memory.discard();
      }
      started.session.backends.forEach(Backend::close);
    }
    return reply;
  }

  private synchronized String nothingRecorded() {
    if (connected == null || unusable != null) {
      return "";
    }
    Throwable fault = connected.missed.fault();
    if (fault != null) {
      log.warn(UNRECORDED + Faults.describe(fault));
    }
    String delay =
        options.delayNs > 0 ? " (the delay was " + Units.time(options.delayNs) + ")" : "";
    return firstGpuCode == null || fault != null
        ? ""
        : "gpuagent: "
            + Text.printable(firstGpuCode)
            + " was loaded, but no GPU work was done while recording: there is no trace"
            + delay;
  }

  private synchronized Ranges ranges() {
    if (ranges == null) {
      ranges = new Ranges(this::seesAllCalls);
    }
    return ranges;
  }

  private boolean seesAllCalls() {
    return !attaching && !lacksHooks && schedule.elapsedNs() >= 0;
  }

  private void startSchedule() {
    schedule.start(() -> profiler.timeIsUp(this), log);
  }

  private @Nullable Interception connect() {
    Interception interception = profiler.wake();
    synchronized (this) {
      if (connected == null && !ended) {
        connected = interception;
        interception.connect(this);
      }
      return ended ? null : interception;
    }
  }

  private synchronized @Nullable Session startSession() {
    Parts started = schedule.isOver() ? null : parts();
    ranges().recordIn(started == null ? null : started.session);
    session = ranges().session();
    return session;
  }

  /** Starts them if need be. After a passing fault, the next call tries again. */
  private synchronized @Nullable Parts parts() {
    if (parts == null && !ended && unusable == null) {
      try {
        LibraryListener.unheld(this::startIfLoadable);
      } catch (RuntimeException | Error fault) {
        if (parts == null && Faults.isPassing(fault)) {
          throw fault;
        }
        log.detail(Faults.trace(fault));
        giveUp(UNRECORDED + Faults.describe(fault));
      }
    }
    return ended ? null : parts;
  }

  private void startIfLoadable() {
    String problem = NativeLibraries.start();
    if (problem == null) {
      start(requireNonNull(connected));
    } else {
      giveUp("nothing is timed, as the agent's native code cannot load: " + problem);
    }
  }

  private void giveUp(String reason) {
    parts = null;
    unusable = reason;
    requireNonNull(connected).connect(null);
    log.warn(reason);
  }

  /** No thread starts until all is made, so that a fault before that leaves nothing behind. */
  private void start(Interception interception) {
    SignalRepair.takeBack();
    long startNs = System.nanoTime();
    RecordingMemory memory = new RecordingMemory();
    Budget budget = new Budget(options.memoryBytes, memory::buffer);
    Recorder recorder = new Recorder(budget, options.siteRules(), options.timeline, log);
    CallPaths paths =
        options.stacks
            ? interception.newCallPaths(
                new Origins(profiler.known::isBindingPackage, hooks::match),
                recorder.symbols.paths,
                budget)
            : null;
    GcPauses pauses = new GcPauses(recorder::offer, log);
    Runnable prepare =
        () -> {
          if (paths != null) {
            interception.quickHash.start();
          }
          pauses.start();
        };
    Outputs outputs = new Outputs(recorder, options, startNs, prepare, log);
    Devices devices = new Devices(recorder, options.energy, log);
    MemoryFailures failures = new MemoryFailures(recorder, outputs::tell);
    List<Backend> backends = new ArrayList<>();
    for (GpuApi api : profiler.known.apis()) {
      backends.add(
          api.newBackend(
              new GpuApi.Context(
                  backends.size(), recorder, devices, failures, options.forApis, log)));
    }
    Session made = new Session(recorder, ranges(), backends, paths, log, devices);
    // Samples are of use only beside the calls on the timeline.
    IdleSampler sampler =
        paths != null && options.timeline
            ? new IdleSampler(
                recorder, paths, made.nativeThreads, () -> outputs.process().name(), log)
            : null;

    UnseenApis unseen = new UnseenApis();
    parts = new Parts(made, outputs, memory);
    if (rangesLacking != null) {
      log.warn(rangesLacking);
    }
    schedule.allowFor(made);
    outputs.start();
    recorder.start(
        () -> {
          interception.missed.report(made);
          if (natives.isListening()) {
            unseen.report(recorder.losses);
          }
        },
        stop -> {
          pauses.close();
          devices.close(stop.timeNs() + SENSOR_WAIT_NS);
        });
    if (sampler != null) {
      sampler.start();
    }
  }
}
