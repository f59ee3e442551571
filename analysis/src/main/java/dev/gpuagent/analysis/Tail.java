package dev.gpuagent.analysis;

import dev.gpuagent.analysis.energy.EnergyAttribution;

/**
 * The last seconds of a fold, which stay as readings and fine stretches for the next energy fit, as
 * the next part may still tell of work in them.
 *
 * @param startNs where the timeline begins that is being folded
 */
record Tail(long startNs) {
  /** Less time than this is not worth a fit. */
  private static final long SHORTEST_FIT_NS = 5_000_000_000L;

  private static final long SHORTEST_NS = 2_000_000_000L;

  /** A fit ends with the last tick before its time, less the sensor's lag. */
  private static final long SLACK_NS = 1_000_000_000L;

  /** Until when to fit, if the fit before ended at {@code fittedNs}. */
  long fitUntilNs(long fittedNs, long endNs) {
    return endNs - fittedNs < SHORTEST_FIT_NS ? fittedNs : endNs - lengthNs(endNs);
  }

  /** No later fit needs the work before this time. */
  long earliestNs(long endNs) {
    return endNs - Math.max(SHORTEST_FIT_NS, lengthNs(endNs)) - SLACK_NS;
  }

  /** A quarter at most, so that the readings take little room beside the parts that go. */
  private long lengthNs(long endNs) {
    return Math.max(SHORTEST_NS, Math.min(EnergyAttribution.PATIENCE_NS, (endNs - startNs) / 4));
  }
}
