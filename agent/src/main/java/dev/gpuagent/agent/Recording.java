package dev.gpuagent.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.agent.live.LiveFigures;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.backends.KnownClasses;
import dev.gpuagent.instrumentation.Binding;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.Interception;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.SignalRepair;
import dev.gpuagent.instrumentation.host.TemporaryFile;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Units;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One recording. Armed, it only watches class names. A binding's class connects it to the calls,
 * and the first call starts its {@link Pipeline}.
 */
final class Recording implements Supplier<@Nullable Session> {
  private static final String UNRECORDED = "nothing is recorded, because ";

  final Options options;

  /** Names the request that started it; "" if it started with the program. */
  final String token;

  /** Whether a caller in another process waits for the summary. */
  final boolean awaited;

  final Log log;
  final Signals signals;
  final KnownClasses known;
  private final Control control;
  private final @Nullable Hooks hooks;
  private final ClassListener classes;
  private final DoorWatch door;

  /** The classes through which the Java door sees GPU calls. */
  private final Set<String> bindings = new CopyOnWriteArraySet<>();

  /** The end of the delay. It counts from the first binding's class, or from an attach. */
  private volatile long startNs;

  private volatile @Nullable Session session;
  private @Nullable Pipeline pipeline;
  private @Nullable Interception connected;
  private @Nullable Thread timer;
  private @Nullable String firstBinding;
  private @Nullable String unusable;
  private volatile boolean clockRuns;

  /** Whether the clock waits for {@link #open}, and not for a binding. */
  private volatile boolean attached;

  private boolean ended;

  Recording(
      Control control,
      Instrumentation instrumentation,
      Options options,
      String token,
      boolean awaited,
      Log log) {
    this.control = control;
    known = control.known;
    this.options = options;
    this.token = token;
    this.awaited = awaited;
    this.log = log;
    hooks = options.hooks.isEmpty() ? null : new Hooks(options.hooks);
    TemporaryFile.useFolder(options.tmpdir);
    signals = new Signals(instrumentation, log);
    door = new DoorWatch(this, instrumentation, options, log);
    classes = new ClassListener(instrumentation, this, door, hooks, log);
    startNs = System.nanoTime() + options.delayNs;
  }

  void arm(boolean byAttach) {
    attached = byAttach;
    if (byAttach) {
      signals.guardOrRepair();
    }
    classes.open();
    if (hooks != null) {
      // So that there is an exit hook, to say if nothing matched.
      connect();
    }
    if (!byAttach && options.nativeDoor == Options.NativeMode.ON) {
      door.start();
    }
  }

  /** Starts at once, so that whoever attached learns of a trace that cannot be written. */
  Reply open() {
    connect();
    Pipeline started = pipeline();
    String failure =
        started != null
            ? started.awaitTrace()
            : requireNonNullElse(unusable, "the recording has ended");
    if (failure == null && door.start()) {
      LibraryListener.awaitDoor();
    }
    startClock();
    return failure == null ? status() : Reply.refusal(failure);
  }

  /** Null if the class is to stay as it is. */
  @Nullable Interception bindingSeen(String className) {
    Binding binding = known.bindingOf(className);
    if (binding != null && binding.name() != null) {
      bindings.add(binding.name());
      signals.guardOrRepair();
    }
    return gpuCodeSeen(className.replace('/', '.'));
  }

  Set<String> bindings() {
    return bindings;
  }

  /** Null during the delay, and if nothing can be recorded. */
  @Nullable Pipeline pipelineForDoor() {
    if (gpuCodeSeen("a GPU library") == null || get() == null) {
      return null;
    }
    return pipeline();
  }

  private @Nullable Interception gpuCodeSeen(String name) {
    synchronized (this) {
      firstBinding = requireNonNullElse(firstBinding, name);
    }
    if (!attached) {
      startClock();
    }
    return connect();
  }

  /** Asked at every intercepted call. */
  @Override
  public @Nullable Session get() {
    Session running = session;
    if (running != null
        || System.nanoTime() - startNs < 0
        || (attached && !clockRuns && options.delayNs > 0)) {
      return running;
    }
    Faults.requireStack();
    return OwnThreads.privileged(this::startSession);
  }

  /** Null until the first call. */
  synchronized @Nullable LiveFigures live() {
    return pipeline == null ? null : pipeline.live;
  }

  synchronized Reply status() {
    long elapsedNs = System.nanoTime() - startNs;
    String trace = pipeline == null ? "" : Objects.toString(pipeline.tracePath(), "");
    if (!options.traced) {
      return new Reply(true, "", "recording for top, without a trace");
    } else if (clockRuns && elapsedNs < 0) {
      return new Reply(true, trace, "recording starts in " + Units.time(-elapsedNs));
    } else if (pipeline == null || trace.isEmpty()) {
      return new Reply(true, trace, "waiting for the first GPU call");
    }
    return new Reply(
        true,
        trace,
        "recording to "
            + Text.printable(trace)
            + " for "
            + Units.time(elapsedNs)
            + ", "
            + pipeline.operations()
            + " operations so far");
  }

  /** The text of the reply is the summary. */
  Reply finish(boolean exiting, long timeoutMs) {
    Pipeline started;
    boolean first;
    synchronized (this) {
      first = !ended;
      ended = true;
      session = null;
      started = pipeline;
      if (connected != null) {
        connected.connect(null);
      }
      LockSupport.unpark(timer);
    }
    if (first && hooks != null) {
      hooks
          .unmatched()
          .forEach(
              hook -> log.warn("hook=" + hook + " matched no method of a class that was loaded"));
    }
    long stopNs = System.nanoTime();
    String below = door.close(exiting, timeoutMs / 3);
    long leftMs = timeoutMs - (System.nanoTime() - stopNs) / 1_000_000;
    Reply reply =
        started != null
            ? started.stop(exiting, leftMs, doors(below))
            : new Reply(true, "", nothingRecorded());
    if (!exiting) {
      if (started != null) {
        started.session.backends.forEach(Backend::close);
      }
      classes.close();
      signals.close();
    }
    return first ? reply : Reply.refusal("");
  }

  /** A line for the summary, where the native door has seen anything. */
  private String doors(String below) {
    return below.isEmpty()
        ? ""
        : "The native door saw "
            + below
            + (bindings.isEmpty()
                ? ""
                : ", and the Java door those of " + String.join(", ", bindings))
            + "."
            + System.lineSeparator();
  }

  private synchronized String nothingRecorded() {
    Throwable fault = connected == null ? null : connected.missed.fault();
    if (fault != null && unusable == null) {
      log.warn(UNRECORDED + Faults.describe(fault));
    }
    return firstBinding == null || unusable != null || fault != null || connected == null
        ? ""
        : "gpuagent: "
            + Text.printable(firstBinding)
            + " was loaded, but no GPU work was done while recording: there is no trace"
            + (options.delayNs > 0 ? " (the delay was " + Units.time(options.delayNs) + ")" : "");
  }

  private synchronized void startClock() {
    if (!clockRuns && !ended) {
      clockRuns = true;
      startNs = System.nanoTime() + options.delayNs;
      if (options.durationNs > 0) {
        timer = OwnThreads.create("gpuagent-timer", this::awaitEnd);
        timer.start();
      }
    }
  }

  private @Nullable Interception connect() {
    Interception interception;
    try {
      interception = control.interception();
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    synchronized (this) {
      if (connected == null && !ended) {
        connected = interception;
        interception.connect(this);
      }
      return ended ? null : interception;
    }
  }

  private synchronized @Nullable Session startSession() {
    Pipeline started = options.durationNs > 0 && clockRuns && leftNs() <= 0 ? null : pipeline();
    session = started == null ? null : started.session;
    return session;
  }

  private synchronized @Nullable Pipeline pipeline() {
    if (pipeline == null && !ended && unusable == null) {
      unusable = start();
      if (unusable != null) {
        requireNonNull(connected).connect(null);
        log.warn(unusable);
      }
    }
    return ended ? null : pipeline;
  }

  /** Gives the reason if it never can. After a passing fault, the next call tries again. */
  private @Nullable String start() {
    try {
      String problem = NativeLibraries.start();
      if (problem != null) {
        return "nothing is timed, as the agent's native code cannot load: " + problem;
      }
      SignalRepair.takeBack();
      pipeline =
          new Pipeline(
              options,
              known,
              requireNonNullElse(hooks, Hooks.NONE),
              requireNonNull(connected),
              log);
      pipeline.start();
      return null;
    } catch (RuntimeException | Error fault) {
      if (pipeline == null && Faults.isPassing(fault)) {
        throw fault;
      }
      pipeline = null;
      log.detail(Faults.trace(fault));
      return UNRECORDED + Faults.describe(fault);
    }
  }

  /** The time in which the agent gets ready does not count. */
  private long leftNs() {
    Session running = session;
    return startNs
        + options.durationNs
        + (running == null ? 0 : running.setUpNs())
        - System.nanoTime();
  }

  private void awaitEnd() {
    new Faults(log)
        .persist(
            "the recording was not stopped",
            false,
            () -> {
              if (!hasEnded() && leftNs() > 0) {
                OwnThreads.pause(leftNs());
                return true;
              }
              control.timeIsUp(this);
              return false;
            });
  }

  synchronized boolean hasEnded() {
    return ended;
  }
}
