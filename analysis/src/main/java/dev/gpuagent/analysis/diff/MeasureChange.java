package dev.gpuagent.analysis.diff;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.analysis.Profile;
import org.jspecify.annotations.Nullable;

/**
 * One measure in both runs. A value is null where it was not measured.
 *
 * @param overLimit whether it grew by more than the gate allows, be that noise or not
 * @param regressed whether it is gated, and its growth stands out from the noise. For GPU time and
 *     bytes, that is the growth of all the work that is compared.
 */
public record MeasureChange(
    Measure measure,
    @Nullable Double before,
    @Nullable Double after,
    @Nullable Double errorBefore,
    @Nullable Double errorAfter,
    boolean gated,
    boolean overLimit,
    boolean regressed) {

  static MeasureChange of(
      Measure measure,
      Profile earlier,
      Profile later,
      Change gpu,
      Scope whole,
      @Nullable Gate gate) {
    Double before = measure.of(earlier, gpu.before());
    Double after = measure.of(later, gpu.after());
    Double errorBefore = measure == Measure.ENERGY ? gpu.before().errorJoules() : null;
    Double errorAfter = measure == Measure.ENERGY ? gpu.after().errorJoules() : null;
    boolean gated = gate != null && gate.on().contains(measure);
    if (gate == null || before == null || after == null) {
      return new MeasureChange(
          measure, before, after, errorBefore, errorAfter, gated, false, false);
    }
    boolean overLimit = after > gate.factor() * before;
    double allowed = (gate.factor() - 1) * before;
    boolean standsOut =
        switch (measure) {
          case GPU, BYTES -> whole.grew(measure, gate);
          case WALL, IDLE ->
              Pace.of(later, false).exceeds(Pace.of(earlier, false), allowed)
                  || (gpu.growthNs() > allowed && whole.grew(Measure.GPU, gate));
          case HOST -> Pace.of(later, true).exceeds(Pace.of(earlier, true), allowed);
          case MEMORY -> true;
          case ENERGY ->
              after - requireNonNull(errorAfter)
                  > gate.factor() * (before + requireNonNull(errorBefore));
        };
    boolean regressed = gated && standsOut && (overLimit || Gate.BY_RANGE.contains(measure));
    return new MeasureChange(
        measure, before, after, errorBefore, errorAfter, gated, overLimit, regressed);
  }

  /** If it regressed. */
  Regression asRegression() {
    return new Regression(
        measure,
        Regression.Reason.TOTAL,
        null,
        null,
        requireNonNull(before),
        requireNonNull(after));
  }

  /** Null if either run lacks it, or it grew from nothing. */
  public @Nullable Double growthPercent() {
    return before == null || after == null || before == 0 ? null : 100 * (after - before) / before;
  }

  /** A doubling and a halving are equally large. */
  double size() {
    return before == null || after == null || before.equals(after)
        ? 0
        : Math.abs(Math.log(after / before));
  }
}
