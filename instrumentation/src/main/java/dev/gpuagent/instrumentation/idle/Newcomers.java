package dev.gpuagent.instrumentation.idle;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.recorder.Feeders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Finds the threads that may be about to call a device, in a program that keeps calling it from
 * threads that the sampler does not know: one for each task, or those of a large pool.
 */
final class Newcomers {
  private static final int USUAL_THREADS = 3;
  private static final long MEMORY_NS = 5_000_000_000L;

  private int seen;
  private long latestNs;

  /** A thread that was not followed has called a device. */
  void came() {
    seen = Math.min(USUAL_THREADS + 1, seen + 1);
    latestNs = System.nanoTime();
  }

  boolean keepComing() {
    return seen > USUAL_THREADS && System.nanoTime() - latestNs < MEMORY_NS;
  }

  /** In random order. None unless new threads keep coming. */
  List<Thread> runningBeside(Set<Long> followed) {
    List<Thread> running = new ArrayList<>();
    if (keepComing()) {
      for (Thread thread : allThreads()) {
        if (thread.getState() == Thread.State.RUNNABLE
            && !root().equals(thread.getThreadGroup())
            && !followed.contains(Feeders.idOf(thread))) {
          running.add(thread);
        }
      }
      Collections.shuffle(running, ThreadLocalRandom.current());
    }
    return running;
  }

  static List<Thread> allThreads() {
    Thread[] all = new Thread[root().activeCount() + 8];
    return Arrays.asList(all).subList(0, root().enumerate(all));
  }

  /** The agent's threads are in it, as are the JVM's own. */
  private static ThreadGroup root() {
    return requireNonNull(Thread.currentThread().getThreadGroup());
  }
}
