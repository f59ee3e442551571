package dev.gpuagent.agent;

import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.OwnFile;
import dev.gpuagent.instrumentation.host.SignalGuard;
import dev.gpuagent.instrumentation.host.SignalRepair;
import dev.gpuagent.recorder.Log;
import java.io.IOException;
import java.lang.instrument.Instrumentation;

/**
 * Keeps the JVM's signals from a driver's compiler during one recording, as well as the jar can.
 */
final class Signals {
  private static final String UNGUARDED = "drivers can take the JVM's signals: ";

  private final Instrumentation instrumentation;
  private final Log log;
  private boolean tried;
  private boolean guarded;
  private boolean closed;

  Signals(Instrumentation instrumentation, Log log) {
    this.instrumentation = instrumentation;
    this.log = log;
  }

  /** Precedes the first use of a driver, and else any thread of the agent's. */
  synchronized void guard() {
    if (tried || closed || !isLinux()) {
      return;
    }
    try {
      if (OwnFile.load(new QuietLoader(instrumentation)) != null) {
        guarded = SignalGuard.start();
      }
    } catch (IOException | LinkageError | IllegalCallerException | SecurityException e) {
      log.detail(UNGUARDED + NativeLibraries.reason(e));
    }
    tried = true;
  }

  /** The same, for a program that has turned to a GPU, in which JNA may start. */
  synchronized void guardOrRepair() {
    guard();
    try {
      if (isLinux() && !guarded && !closed && NativeLibraries.start() == null) {
        SignalRepair.start();
      }
    } catch (SecurityException e) {
      log.detail(UNGUARDED + NativeLibraries.reason(e));
    }
  }

  synchronized void close() {
    if (guarded) {
      SignalGuard.stop();
    }
    closed = true;
  }

  private static boolean isLinux() {
    return System.getProperty("os.name", "").equals("Linux");
  }
}
