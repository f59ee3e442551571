package dev.gpuagent.agent.live;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The system's clock may be set while a service runs, so it is read each time. */
final class WallClock {
  private WallClock() {}

  /** The nanoseconds since 1970 at a recent {@link System#nanoTime}. */
  static long of(long timeNs) {
    Instant now = Instant.now();
    return timeNs - System.nanoTime() + Instant.EPOCH.until(now, ChronoUnit.NANOS);
  }
}
