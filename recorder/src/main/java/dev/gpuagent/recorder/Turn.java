package dev.gpuagent.recorder;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * The right to poll the timers, which one thread has at a time. That thread may get stuck in a
 * driver, so the program's threads wait for it only while it makes progress.
 */
final class Turn {
  /** Counted, not timed, so that a pause of the whole JVM is not taken for a stuck driver. */
  private static final int GLANCES = 8;

  private static final long GLANCE_MS = 100;

  private final ReentrantLock lock = new ReentrantLock();
  private final LongSupplier progress;
  private volatile long stuckAt = -1;

  /** Progress is a number that grows while the holder works. */
  Turn(LongSupplier progress) {
    this.progress = progress;
  }

  /**
   * Runs an action in turn, and gives its answer. False if the turn was not to be had. Interrupts
   * are the program's, and are kept for it.
   *
   * @param patient whether to wait for a holder that is not stuck
   */
  @SuppressWarnings("ThreadPriorityCheck")
  boolean tryTo(boolean patient, BooleanSupplier action) {
    if (lock.isHeldByCurrentThread()) {
      return false;
    }
    boolean interrupted = false;
    boolean held = lock.tryLock();
    try {
      for (long seen = -1, glances = 0, now;
          !held && patient && (now = progress.getAsLong()) != stuckAt;
          seen = now) {
        glances = now == seen ? glances + 1 : 0;
        if (glances == GLANCES) {
          stuckAt = now;
        }
        try {
          held = lock.tryLock(GLANCE_MS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      if (!held && patient) {
        // It may only be short of a core.
        Thread.yield();
      }
      return held && action.getAsBoolean();
    } finally {
      if (held) {
        lock.unlock();
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The same for the totals thread, which waits as long as it takes. */
  boolean take(BooleanSupplier action) {
    lock.lock();
    try {
      return action.getAsBoolean();
    } finally {
      lock.unlock();
    }
  }
}
