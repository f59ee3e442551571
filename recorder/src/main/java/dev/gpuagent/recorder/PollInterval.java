package dev.gpuagent.recorder;

import java.util.function.BooleanSupplier;

/** How long the totals thread pauses. To wake costs it more than a hundred records do. */
final class PollInterval {
  static final long RESTING_NS = 1_000_000_000;

  private static final long USUAL_NS = 100_000_000;
  private static final long FLOODED_NS = 10_000_000;
  private static final int FLOOD_OPERATIONS = 512;

  /** Requests and samples wait for this long at most after the last record. */
  private static final long QUIET_NS = 3_000_000_000L;

  /** If so, whoever posts must wake the thread. */
  volatile boolean isResting;

  /** When there last was anything to do. */
  volatile long activeNs = System.nanoTime();

  /** As of the latest step. */
  volatile boolean isQuiet;

  private final BooleanSupplier hasPosts;

  PollInterval(BooleanSupplier hasPosts) {
    this.hasPosts = hasPosts;
  }

  /** Follows a step. Tells whether that has ended a quiet time. */
  boolean endsQuiet(boolean busy) {
    long nowNs = System.nanoTime();
    if (busy) {
      activeNs = nowNs;
    }
    boolean wasQuiet = isQuiet;
    isQuiet = nowNs - activeNs > QUIET_NS;
    return wasQuiet && !isQuiet;
  }

  /** Follows a step that timed so many operations. */
  void pause(long operations, long longestNs) {
    isResting = isQuiet && longestNs > USUAL_NS;
    try {
      boolean mayRest = isResting && !hasPosts.getAsBoolean();
      OwnThreads.pause(
          mayRest ? longestNs : operations >= FLOOD_OPERATIONS ? FLOODED_NS : USUAL_NS);
    } finally {
      isResting = false;
    }
  }
}
