package dev.gpuagent.instrumentation.host;

import dev.gpuagent.recorder.Log;
import java.lang.instrument.Instrumentation;

/**
 * Keeps the JVM's signals from a driver's compiler during one recording, with signals.c if it can.
 */
public final class SignalGuard {
  private static final String UNGUARDED = "drivers can take the JVM's signals: ";

  private final Instrumentation instrumentation;
  private final Log log;
  private boolean tried;
  private boolean guarded;
  private boolean closed = !OwnLibrary.ON_LINUX;

  public SignalGuard(Instrumentation instrumentation, Log log) {
    this.instrumentation = instrumentation;
    this.log = log;
  }

  /** Precedes the first use of a driver, and else any thread of the agent's. */
  public synchronized void guard() {
    if (!tried && !closed) {
      String problem = OwnLibrary.loadQuietly(instrumentation);
      if (problem == null) {
        guarded = start();
      } else {
        log.detail(UNGUARDED + problem);
      }
      tried = true;
    }
  }

  /** The same, for a program that has turned to a GPU, in which JNA may start. */
  public synchronized void guardOrRepair() {
    guard();
    try {
      if (!guarded && !closed && NativeLibraries.start() == null) {
        SignalRepair.start();
      }
    } catch (SecurityException e) {
      log.detail(UNGUARDED + NativeLibraries.reason(e));
    }
  }

  public synchronized void close() {
    if (guarded) {
      stop();
    }
    closed = true;
  }

  /** False if this is no HotSpot JVM. */
  private static native boolean start();

  /** Looks for no more drivers. Those that it has found stay as they are, as they rely on it. */
  private static native void stop();
}
