package dev.gpuagent.backends.sensors;

import org.jspecify.annotations.Nullable;

/** An instant on one device's energy curve. It is small, and stays good for any length of time. */
public final class EnergyMark {
  /** A meter cannot state a gap, so a longer one leaves its energy absent. */
  private static final double LEAST_MEASURED_PART = 0.9;

  /** The watts are the mean over the time that was measured. */
  public record Drawn(double joules, double watts) {}

  final long timeNs;

  // The curve's totals at that instant, once a reading has passed it.
  double joules;
  long measuredNs;

  private final EnergyCurve curve;

  EnergyMark(EnergyCurve curve, long timeNs) {
    this.curve = curve;
    this.timeNs = timeNs;
  }

  /**
   * What the whole device drew from an earlier mark on it to this one, interpolated between ticks.
   * Waits for the reading that covers this mark, until the {@link System#nanoTime} deadline at
   * most. Null if too little was measured.
   */
  public @Nullable Drawn since(EnergyMark start, long deadlineNanos) {
    if (start.curve != curve || start.timeNs > timeNs || !curve.awaitPassing(this, deadlineNanos)) {
      return null;
    }
    double betweenNs = (double) (measuredNs - start.measuredNs);
    double between = joules - start.joules;
    return betweenNs >= LEAST_MEASURED_PART * (double) (timeNs - start.timeNs)
        ? new Drawn(between, between * 1e9 / betweenNs)
        : null;
  }
}
