package dev.gpuagent.agent;

import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.instrumentation.natives.Mailbox;
import dev.gpuagent.instrumentation.natives.NativeInterception;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Latch;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread of native interception: hooks what {@link LibraryListener} asks for, and reads the
 * calls until the recording ends.
 */
final class NativeReader {
  private static final long DELAY_PAUSE_NS = 10_000_000;

  /** C starts it, in a JVM that turns out to use a GPU. */
  final Thread thread = OwnThreads.create("gpuagent-native", this::run);

  private final Recording recording;
  private final Log log;
  private final Latch done = new Latch();
  private volatile boolean ending;
  private volatile boolean exiting;

  /** Whether it may hold calls, so that a stop must wait for it. */
  private volatile boolean busy;

  private volatile String seen = "";
  private @Nullable NativeInterception interception;
  private int wanted;

  NativeReader(Recording recording, Log log) {
    this.recording = recording;
    this.log = log;
  }

  /** From another thread. Gives what it has seen. */
  String close(boolean jvmExits, long timeoutMs) {
    exiting = jvmExits;
    ending = true;
    if (busy) {
      Mailbox.wake();
      done.await(System.nanoTime() + timeoutMs * 1_000_000);
      if (!done.isOpen()) {
        recording.blame(new IllegalStateException("the last native calls were not read in time"));
      }
    }
    return seen;
  }

  private void run() {
    try {
      if (!persist("native interception stopped", this::step)) {
        LibraryListener.stop();
      }
      persist("native interception was not closed", this::finish);
    } finally {
      seen = interception == null ? "" : interception.seen();
      done.open();
    }
  }

  private boolean persist(String consequence, BooleanSupplier step) {
    return new Faults(log)
        .persist(
            consequence,
            false,
            () -> {
              try {
                return step.getAsBoolean();
              } catch (RuntimeException | Error fault) {
                recording.blame(fault);
                throw fault;
              }
            });
  }

  private boolean step() {
    if (ending) {
      return false;
    }
    wanted |= LibraryListener.take();
    if (interception == null) {
      interception = recording.newNativeInterception();
      busy = interception != null;
    }
    if (interception != null && wanted != 0 && !ending) {
      interception.open(wanted);
      wanted = 0;
    }
    recording.lacksHooks = wanted != 0;
    LibraryListener.answer();
    if (interception == null) {
      OwnThreads.pause(DELAY_PAUSE_NS);
    } else {
      interception.read();
    }
    return true;
  }

  private boolean finish() {
    try {
      if (interception != null) {
        interception.close(exiting);
      }
      return false;
    } finally {
      LibraryListener.answer();
    }
  }
}
