package dev.gpuagent.agent;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.agent.remote.Request;
import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.KnownClasses;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.Interception;
import dev.gpuagent.instrumentation.host.TemporaryFile;
import dev.gpuagent.recorder.OwnThreads;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts and ends the recordings of this JVM, of which there is at most one at a time. */
final class Profiler {
  /**
   * The JVM waits 0.3 s more for a thread that is stuck in native code, which makes two seconds.
   */
  private static final long EXIT_WAIT_MS = Long.getLong("gpuagent.exit.ms", 1700);

  private static final long SHOWING_MS = 200;
  private static final long STOP_WAIT_MS = 20_000;

  final Instrumentation instrumentation;
  final KnownClasses known;
  final RangeSources rangeSources;
  final Console console = new Console();

  private final Object installing = new Object();
  private @Nullable Interception interception;
  private boolean isAwake;
  private volatile @Nullable Recording current;

  /** The tokens of the commands that take part in the current recording. */
  private final Set<String> served = new HashSet<>();

  Profiler(Instrumentation instrumentation, List<GpuApi> apis) {
    this.instrumentation = instrumentation;
    known = new KnownClasses(apis);
    rangeSources = new RangeSources(instrumentation);
  }

  synchronized void startWithProgram(Options options) {
    if (!options.hooks.isEmpty()) {
      HookedNatives.install(instrumentation, new Hooks(options.hooks), known, console);
    }
    if (!options.paused) {
      begin(options, null).awaitGpuCode();
    }
  }

  synchronized Reply start(Options options, Request request) {
    if (current != null) {
      return Reply.refusal(
          "this JVM is being recorded already (" + current.status().text() + "): stop that first");
    }
    Recording recording = begin(options, request);
    Reply reply = recording.startNow();
    if (reply.done()) {
      serve(request, recording);
    } else {
      end(recording);
    }
    return reply;
  }

  /** Starts a recording with these options if there is none. */
  synchronized Reply showTop(Options options, Request request) {
    Recording recording = current;
    if (recording == null) {
      return start(options, request);
    }
    serve(request, recording);
    return recording.status();
  }

  synchronized boolean serves(String token) {
    return served.contains(token);
  }

  synchronized Reply status(String withoutRecording) {
    return current != null ? current.status() : new Reply(true, "", withoutRecording);
  }

  /** With a token, it stops only what was started under it. */
  synchronized Reply stop(String token) {
    served.remove(token);
    Recording recording = current;
    if (recording == null || !(token.isEmpty() || token.equals(recording.token))) {
      return Reply.refusal("this JVM is not being recorded");
    }
    return withWarnings(end(recording));
  }

  synchronized void timeIsUp(Recording recording) {
    if (recording.equals(current)) {
      Reply reply = end(recording);
      if (!recording.awaited) {
        show(recording, reply);
      }
    }
  }

  /** Made when first needed. It has a lock of its own, as class loading waits here. */
  Interception interception() {
    synchronized (installing) {
      if (interception == null) {
        interception = new Interception(instrumentation, console);
      }
      return interception;
    }
  }

  /** The same, once the program turns to a GPU: the rest of the agent is needed now. */
  Interception wake() {
    synchronized (installing) {
      if (!isAwake) {
        copyJar();
        interception();
        isAwake = true;
        ExitHook.install(this::exit);
      }
      return interception();
    }
  }

  /**
   * Has the agent's loader read from a nameless copy of the jar, which a deployment cannot touch.
   */
  @SuppressWarnings("unchecked") // The loader's own class is not visible here.
  private void copyJar() {
    Consumer<File> loader = (Consumer<File>) Profiler.class.getClassLoader();
    try {
      TemporaryFile.create("gpuagent.jar", false, loader::accept).close();
    } catch (IOException noRoom) {
      console.detail("the jar must not be written over, as it has no copy: " + noRoom.getMessage());
    }
  }

  /**
   * Takes no lock: a stop that is under way must not hold the exit up for longer than the limit.
   */
  private void exit() {
    Recording recording = current;
    if (recording != null) {
      Supplier<Boolean> finish =
          () -> {
            show(recording, recording.finish(true, EXIT_WAIT_MS));
            return true;
          };
      OwnThreads.runBriefly(
          "gpuagent-exit", () -> OwnThreads.privileged(finish), EXIT_WAIT_MS + SHOWING_MS);
    }
  }

  private Recording begin(Options options, @Nullable Request request) {
    console.reset(options.verbose);
    Recording recording = new Recording(this, options, request);
    current = recording;
    return recording;
  }

  private void serve(Request request, Recording recording) {
    served.add(request.token());
    new CommandPoller(this, request, recording).start();
  }

  private Reply end(Recording recording) {
    Reply reply = recording.finish(false, STOP_WAIT_MS);
    current = null;
    served.clear();
    if (recording.awaited) {
      withWarnings(reply).publish(Reply.endOf(recording.token));
    }
    return reply;
  }

  private Reply withWarnings(Reply reply) {
    return new Reply(reply.done(), reply.trace(), reply.text(), console.warnings());
  }

  private static void show(Recording recording, Reply reply) {
    if (!recording.options.quiet) {
      Console.print(reply.text());
    }
  }
}
