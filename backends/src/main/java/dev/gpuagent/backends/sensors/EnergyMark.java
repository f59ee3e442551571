package dev.gpuagent.backends.sensors;

import java.util.OptionalDouble;

/** An instant on one device's energy curve. It is small, and stays good for any length of time. */
public final class EnergyMark {
  private final EnergyCurve curve;
  private final EnergyCurve.Piece piece;
  private final long timeNs;

  EnergyMark(EnergyCurve curve, EnergyCurve.Piece piece, long timeNs) {
    this.curve = curve;
    this.piece = piece;
    this.timeNs = timeNs;
  }

  /**
   * The whole device's joules from an earlier mark on the same device to this one, interpolated
   * between ticks. Waits for the reading that covers this mark, until the {@link System#nanoTime}
   * deadline at most. Empty if either instant was not measured.
   */
  public OptionalDouble joulesSince(EnergyMark start, long deadlineNanos) {
    double joules =
        curve.joulesAt(piece, timeNs, deadlineNanos)
            - start.curve.joulesAt(start.piece, start.timeNs, deadlineNanos);
    return start.curve == curve && joules >= 0 ? OptionalDouble.of(joules) : OptionalDouble.empty();
  }
}
