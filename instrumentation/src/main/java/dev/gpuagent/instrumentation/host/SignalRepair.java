package dev.gpuagent.instrumentation.host;

import org.jspecify.annotations.Nullable;

/**
 * Stands in for the {@link SignalGuard} where the jar has no C library. A compiler built on LLVM
 * takes the JVM's signals once, as its driver starts, and does not notice if they are taken back.
 */
public final class SignalRepair {
  private static final int SIGSEGV = 11;
  private static final int SIGUSR2 = 12;

  /** HotSpot has one handler for this and SIGSEGV, and LLVM leaves this alone. */
  private static final int SIGPIPE = 13;

  private static final int ACTION_WORDS = 19;

  private static long @Nullable [] forFaults;
  private static long @Nullable [] forSampling;

  private SignalRepair() {}

  /** Notes the JVM's handlers. It needs JNA, and is best called before any driver is used. */
  public static synchronized void start() {
    if (isHotSpots(actionOf(SIGUSR2))) {
      forFaults = actionOf(SIGSEGV);
      forSampling = actionOf(SIGUSR2);
    } else if (forFaults == null && isHotSpots(actionOf(SIGPIPE))) {
      forFaults = actionOf(SIGPIPE);
    }
    takeBack();
  }

  /** Does nothing unless it was started. */
  public static synchronized void takeBack() {
    if (forFaults != null && isTaken()) {
      sigaction(SIGSEGV, forFaults, null);
      sigaction(SIGUSR2, forSampling, null);
    }
  }

  /** Neither the JVM nor a profiler has one handler for both. */
  private static boolean isTaken() {
    return actionOf(SIGSEGV)[0] == actionOf(SIGUSR2)[0];
  }

  private static boolean isHotSpots(long[] action) {
    long[] place = new long[4];
    return NativeLibraries.system("dladdr", action[0], place) != 0
        && NativeLibraries.text(place[0]).endsWith("/libjvm.so");
  }

  private static long[] actionOf(int signal) {
    long[] action = new long[ACTION_WORDS];
    sigaction(signal, null, action);
    return action;
  }

  private static void sigaction(int signal, long @Nullable [] action, long @Nullable [] old) {
    NativeLibraries.libc().getFunction("sigaction").invokeInt(new Object[] {signal, action, old});
  }
}
