package dev.gpuagent.instrumentation.idle;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.recorder.Feeders;
import dev.gpuagent.recorder.OwnThreads;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A thread's stack at one moment.
 *
 * @param inAgent whether it went on into the agent's code, which the path leaves out
 * @param nativeMethod the class and method that it was in, if that is a native one; else ""
 * @param mayBeInLibrary whether it was in native code that is neither the JDK's nor a binding's
 */
record Stack(CallPath path, boolean inAgent, String nativeMethod, boolean mayBeInLibrary) {
  /** The JVM calls a thread runnable in these. */
  private static final Pattern WAITS =
      Pattern.compile(
          "java\\.lang\\.Thread\\.sleep.*|jdk\\.internal\\.misc\\.Unsafe\\.park|java\\.net\\..*"
              + "|sun\\.nio\\.ch\\.(?!.*File).*|io\\.netty\\.channel\\..*|sun\\.nio\\.fs\\..*\\.poll");

  /** Tells a thread that waits for work from one that does some. */
  StackSample.State stateOf(Thread thread, Thread.State told) {
    if (inAgent) {
      return StackSample.State.AGENT;
    }
    boolean waits =
        told != Thread.State.RUNNABLE
            || WAITS.matcher(nativeMethod).matches()
            || (nativeMethod.startsWith("java.io.FileInputStream.read") && standsStill(thread));
    if (waits) {
      return StackSample.State.WAITING;
    }
    return path.library() == null ? StackSample.State.RUNNING : StackSample.State.NATIVE;
  }

  Stack in(@Nullable String library) {
    return library == null
        ? this
        : new Stack(path.under(Frame.ofLibrary(library)), inAgent, nativeMethod, false);
  }

  /** One method reads files, which is work, and pipes and terminals, which use no CPU meanwhile. */
  private static boolean standsStill(Thread thread) {
    try {
      ThreadMXBean threads = ManagementFactory.getThreadMXBean();
      long usedNs = threads.getThreadCpuTime(Feeders.idOf(thread));
      OwnThreads.pause(500_000);
      return usedNs == threads.getThreadCpuTime(Feeders.idOf(thread));
    } catch (LinkageError | UnsupportedOperationException withoutJavaManagement) {
      return true;
    }
  }
}
