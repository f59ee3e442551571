package dev.gpuagent.instrumentation.idle;

import dev.gpuagent.recorder.Feeders;
import dev.gpuagent.recorder.OwnThreads;
import java.lang.management.ManagementFactory;
import java.util.regex.Pattern;

/** Tells a thread that waits for work from one that does some. */
final class Waiting {
  /** The JVM calls a thread runnable in these. */
  private static final Pattern NETWORK =
      Pattern.compile(
          "sun\\.nio\\.ch\\.(?!.*File).*|java\\.net\\..*|io\\.netty\\.channel\\..*|sun\\.nio\\.fs\\..*\\.poll");

  private Waiting() {}

  static boolean isWaiting(Thread thread, Thread.State state, Stack stack) {
    String method = stack.nativeMethod();
    return state != Thread.State.RUNNABLE
        || method.startsWith("java.lang.Thread.sleep")
        || method.equals("jdk.internal.misc.Unsafe.park")
        || NETWORK.matcher(method).matches()
        || (method.startsWith("java.io.FileInputStream.read") && standsStill(thread));
  }

  /** One method reads files, which is work, and pipes and terminals, which use no CPU meanwhile. */
  private static boolean standsStill(Thread thread) {
    try {
      long usedNs = CpuTime.of(thread);
      OwnThreads.pause(500_000);
      return usedNs == CpuTime.of(thread);
    } catch (LinkageError | UnsupportedOperationException unknown) {
      return true;
    }
  }

  /** It cannot load in a runtime without java.management. */
  private static final class CpuTime {
    static long of(Thread thread) {
      return ManagementFactory.getThreadMXBean().getThreadCpuTime(Feeders.idOf(thread));
    }
  }
}
