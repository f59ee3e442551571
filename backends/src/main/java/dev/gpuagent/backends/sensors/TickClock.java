package dev.gpuagent.backends.sensors;

/** Learns when a sensor's values change, from sightings that each bracket one change. */
final class TickClock {
  /** Clocks drift, so the period is measured over no more ticks than this. */
  private static final int MEMORY_TICKS = 600;

  private static final int MOST_TRUSTED = 9;

  private double periodNs;
  private long tickNs;
  private long ticksMeasured;
  private long lastSightingEndNs;

  /** Grows with each sighting that comes when it was expected, and falls with any other. */
  private int hits;

  private boolean locked;
  private boolean guessed;
  private boolean lastWasLate;

  TickClock(long nominalPeriodNs) {
    periodNs = (double) nominalPeriodNs;
  }

  boolean locked() {
    return locked;
  }

  /** For how many ticks after a sighting the beat is known well enough to date them. */
  int trustedTicks() {
    return hits / 2;
  }

  /** Makes do with a beat that nothing has shown, until the first sighting. */
  void guess(long timeNs) {
    locked = true;
    guessed = true;
    tickNs = timeNs;
  }

  long periodNs() {
    return (long) periodNs;
  }

  long tickAtOrBefore(long timeNs) {
    return tickNs + (long) (Math.floor((double) (timeNs - tickNs) / periodNs) * periodNs);
  }

  long tickNearest(long timeNs) {
    return tickAtOrBefore(timeNs + periodNs() / 2);
  }

  /**
   * Takes a tick that fell between two instants, and returns the best guess at its time.
   *
   * @param successor whether this is known to be the very next tick after the last one sighted
   */
  long sight(long afterNs, long beforeNs, boolean successor) {
    long middleNs = afterNs + (beforeNs - afterNs) / 2;
    double gapNs = (double) (middleNs - tickNs);
    long ticks = Math.round(gapNs / periodNs);
    double missNs = gapNs - (double) ticks * periodNs;
    boolean late = locked && successor && (double) (afterNs - lastSightingEndNs) > 1.2 * periodNs;
    // One tick that is left out must not halve the rate for good.
    boolean slower = late && lastWasLate;
    lastWasLate = late;
    lastSightingEndNs = beforeNs;
    if (!locked || guessed || slower || ticks < 1 || Math.abs(missNs) > periodNs / 5) {
      periodNs = slower ? gapNs : periodNs;
      locked = true;
      guessed = false;
      ticksMeasured = hits = 0;
      tickNs = middleNs;
      return tickNs;
    }
    boolean hit = Math.abs(missNs) <= (double) (beforeNs - afterNs) / 2;
    hits = hit ? Math.min(2 * MOST_TRUSTED, hits + 1) : hits / 4;
    // A sighting is good to a few milliseconds only, so earlier ones keep most of their say.
    long smoothedNs = middleNs - (long) (missNs * (ticksMeasured < 4 ? 0.5 : 0.75));
    long foundNs = Math.max(afterNs, Math.min(beforeNs, smoothedNs));
    ticksMeasured = Math.min(MEMORY_TICKS, ticksMeasured + ticks);
    periodNs += ((double) (foundNs - tickNs) - (double) ticks * periodNs) / (ticksMeasured + 2.0);
    tickNs = foundNs;
    return tickNs;
  }
}
