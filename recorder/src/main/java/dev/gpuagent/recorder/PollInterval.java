package dev.gpuagent.recorder;

import java.util.function.BooleanSupplier;

/** How long the threads that poll pause. To wake costs more than a hundred records do. */
public final class PollInterval {
  public static final long RESTING_NS = 1_000_000_000;

  private static final long USUAL_NS = 100_000_000;
  private static final long FLOODED_NS = 10_000_000;
  private static final int FLOOD_OPERATIONS = 512;

  /** Requests and samples wait for this long at most after the last record. */
  private static final long QUIET_NS = 3_000_000_000L;

  /** Wakes the one other thread that rests while it {@link #isQuiet}: the hooks' reader. */
  public volatile Runnable afterQuiet = () -> {};

  /** If so, whoever posts must wake the thread. */
  volatile boolean isResting;

  /** When there last was anything to do. */
  volatile long activeNs = System.nanoTime();

  private volatile boolean wasQuietAtStep;

  private final BooleanSupplier hasPosts;

  PollInterval(BooleanSupplier hasPosts) {
    this.hasPosts = hasPosts;
  }

  /** For work that has not been posted, or never will be. */
  public void noteActivity() {
    activeNs = System.nanoTime();
  }

  /** Whether nothing has come for some seconds. If so, its end runs {@link #afterQuiet}. */
  public boolean isQuiet() {
    return wasQuietAtStep && hasLongBeenIdle();
  }

  void endStep(boolean busy) {
    if (busy) {
      noteActivity();
    }
    boolean wasQuiet = wasQuietAtStep;
    wasQuietAtStep = hasLongBeenIdle();
    if (wasQuiet && !wasQuietAtStep) {
      afterQuiet.run();
    }
  }

  /** Follows a step that timed so many operations. */
  void pause(long operations, long longestNs) {
    isResting = wasQuietAtStep && longestNs > USUAL_NS;
    try {
      boolean mayRest = isResting && !hasPosts.getAsBoolean();
      OwnThreads.pause(
          mayRest ? longestNs : operations >= FLOOD_OPERATIONS ? FLOODED_NS : USUAL_NS);
    } finally {
      isResting = false;
    }
  }

  private boolean hasLongBeenIdle() {
    return System.nanoTime() - activeNs > QUIET_NS;
  }
}
