package dev.gpuagent.agent;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.agent.remote.Reply;
import dev.gpuagent.backends.GpuApis;
import dev.gpuagent.backends.KnownClasses;
import dev.gpuagent.instrumentation.Hooks;
import dev.gpuagent.instrumentation.Interception;
import dev.gpuagent.recorder.OwnThreads;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The recordings of this JVM, of which there is at most one at a time. */
final class Control {
  /**
   * The JVM waits 0.3 s more for a thread that is stuck in native code, which makes two seconds.
   */
  private static final long EXIT_WAIT_MS = Long.getLong("gpuagent.exit.ms", 1700);

  private static final long SHOWING_MS = 200;
  private static final long STOP_WAIT_MS = 20_000;

  private final Instrumentation instrumentation;
  final KnownClasses known = new KnownClasses(GpuApis.all());
  private final Console console = new Console();
  private final Object installing = new Object();
  private @Nullable Interception interception;
  private volatile @Nullable Recording current;
  private String pausedOptions = "";
  private final Set<String> watches = new HashSet<>();

  Control(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  synchronized void startWithProgram(Options options, String list) {
    if (!options.hooks.isEmpty()) {
      NativeHooks.install(instrumentation, new Hooks(options.hooks), known, console);
    }
    if (options.paused) {
      pausedOptions = list;
    } else {
      begin(options, "", false, false);
    }
  }

  synchronized String pausedOptions() {
    return pausedOptions;
  }

  synchronized Reply startOnRequest(Options options, String token, boolean awaited) {
    if (current != null) {
      return Reply.refusal(
          "this JVM is being recorded already (" + current.status().text() + "): stop that first");
    }
    Recording recording = begin(options, token, awaited, true);
    Reply reply = recording.open();
    if (!reply.done()) {
      end(recording);
    }
    return reply;
  }

  /** Starts a recording with these options if there is none. */
  synchronized Reply watch(Options options, String token) {
    Reply reply = current == null ? startOnRequest(options, token, false) : status();
    if (current != null) {
      watches.add(token);
      new TopPoller(this, current, token).start();
    }
    return reply;
  }

  void stopWithCommand(String token, String lockFile) {
    new CommandPoller(this, token, console).start(lockFile);
  }

  /** Whether the recording or the watch that was started under this token goes on. */
  synchronized boolean serves(String token) {
    return watches.contains(token) || (current != null && current.token.equals(token));
  }

  synchronized Reply status() {
    return current != null
        ? current.status()
        : new Reply(
            true,
            "",
            pausedOptions.isEmpty() ? "not recording" : "paused: attach starts a recording");
  }

  /** With a token, it stops only the recording and the watch that were started under it. */
  synchronized Reply stop(String token) {
    watches.remove(token);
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

  /** Made when the first binding is seen. It has a lock of its own, as class loading waits here. */
  Interception interception() throws IOException, ReflectiveOperationException {
    synchronized (installing) {
      if (interception == null) {
        // The rest of the agent is needed now.
        JarCopy.take(console);
        interception = new Interception(instrumentation, console);
        ExitHook.install(this::exit);
      }
      return interception;
    }
  }

  /**
   * Takes no lock: a stop that is under way must not hold the exit up for longer than the limit.
   */
  private void exit() {
    Recording recording = current;
    if (recording != null) {
      OwnThreads.runBriefly(
          "gpuagent-exit",
          () ->
              OwnThreads.privileged(
                  () -> {
                    show(recording, recording.finish(true, EXIT_WAIT_MS));
                    return true;
                  }),
          EXIT_WAIT_MS + SHOWING_MS);
    }
  }

  private Recording begin(Options options, String token, boolean awaited, boolean byAttach) {
    console.reset(options.verbose);
    Recording recording = new Recording(this, instrumentation, options, token, awaited, console);
    current = recording;
    recording.arm(byAttach);
    return recording;
  }

  private Reply end(Recording recording) {
    Reply reply = recording.finish(false, STOP_WAIT_MS);
    current = null;
    if (recording.awaited) {
      withWarnings(reply).publish(Reply.endOf(recording.token));
    }
    return reply;
  }

  private Reply withWarnings(Reply reply) {
    return new Reply(reply.done(), reply.trace(), console.warnings() + reply.text());
  }

  private static void show(Recording recording, Reply reply) {
    if (!recording.options.quiet) {
      Console.print(reply.text());
    }
  }
}
