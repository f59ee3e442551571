package dev.gpuagent.instrumentation.idle;

/** The time between samples. A long run, or a long gap, needs no more than a short one. */
final class SamplePeriod {
  static final long LONGEST_NS = 1_000_000_000;

  private static final long SHORTEST_NS = 15_000_000;
  private static final long STEADY_NS = 125_000_000;
  private static final int QUICK_ROUNDS = 400;
  private static final long GROWTH_NS = 200_000;

  private static final int SILENCE_OVER_PERIOD = 100;

  private long rounds;

  /** For a thread that keeps calling. */
  long usualNs() {
    return Math.min(STEADY_NS, SHORTEST_NS + Math.max(0, rounds - QUICK_ROUNDS) * GROWTH_NS);
  }

  /** For a thread whose last call was so long ago. */
  long afterSilenceNs(long silenceNs) {
    return Math.max(usualNs(), Math.min(LONGEST_NS, silenceNs / SILENCE_OVER_PERIOD));
  }

  /** Follows a round of samples at about the usual period. */
  void countRound() {
    rounds++;
  }
}
