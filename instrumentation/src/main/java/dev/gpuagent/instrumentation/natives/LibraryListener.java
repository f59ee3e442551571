package dev.gpuagent.instrumentation.natives;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The Java side of listener.c, which notices that the program is about to use a GPU API. It runs in
 * JVMs that never will, so it uses neither JNA nor a thread until then.
 */
public final class LibraryListener {
  /**
   * Found: a JNI library that is no known binding's, and may have looked a GPU API up. The other
   * bits are the APIs'.
   */
  public static final int LIBRARY_THAT_LOOKS_UP = 8;

  private static volatile boolean started;

  private LibraryListener() {}

  /**
   * Starts to listen, once the agent's library is loaded. Gives what is loaded already, or a
   * negative number if this JVM does not allow it.
   *
   * @param opener is started when there is first something to {@link #take}
   * @param ignored how the files of libraries begin whose use of a GPU is no news
   * @param ranges whether to become NVTX's tool
   */
  public static int start(Thread opener, String ignored, boolean ranges) {
    started = true;
    ignore(String.join(" ", "libgpuagent", ignored));
    // Java 17 has one lock for all of System.load.
    return start(opener, System.getProperty("java.home"), Runtime.version().feature() > 17, ranges);
  }

  /** For a JVM that records nothing. */
  public static boolean worksHere() {
    boolean works = start(new Thread(() -> {}), "", false) >= 0;
    stop();
    return works;
  }

  /** From then on, the hooks may go in in the middle of any native call. */
  public static boolean hasStarted() {
    return started;
  }

  /** Waits for hooks that are being put in. */
  public static void awaitHooks() {
    if (started) {
      waitForAnswer();
    }
  }

  /** For a job that holds a lock which the hooks need to go in, and so must not wait for them. */
  public static void unheld(Runnable job) {
    if (started) {
      runUnheld(job);
    } else {
      job.run();
    }
  }

  /** Every function of that name in the program's libraries, which stay loaded from now on. */
  public static Set<Long> functionsNamed(String name) {
    Set<Long> found = new LinkedHashSet<>();
    for (long function, library = 0; (function = find((int) library, name)) != -1; library++) {
      found.add(function);
    }
    found.remove(0L);
    return found;
  }

  /** Leaves every library as it was. */
  public static native void stop();

  /** Asks as if the program had just loaded these. */
  public static native void request(int what);

  /** What was asked for since the last time. The calling thread is never held from now on. */
  public static native int take();

  /** Lets the threads go on that asked for what was taken. */
  public static native void answer();

  /** -1 past the last library. */
  private static native long find(int library, String name);

  private static native int start(
      Thread opener, String jdkFolder, boolean waitsWhileLoading, boolean ranges);

  private static native void ignore(String prefixes);

  private static native void waitForAnswer();

  private static native void runUnheld(Runnable job);
}
