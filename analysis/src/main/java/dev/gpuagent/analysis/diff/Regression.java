package dev.gpuagent.analysis.diff;

import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.model.Labelled;
import org.jspecify.annotations.Nullable;

/**
 * Growth over the limit that stands out from the noise.
 *
 * @param range as users see it; null for work outside ranges, and for the whole run
 * @param line as in the later run; for a total, the one that grew most
 * @param before in the unit of the reason. In a run of fixed length, a count or a total is scaled
 *     to as many rounds as the later run made.
 */
public record Regression(
    Measure measure,
    Reason reason,
    @Nullable String range,
    SiteRow.@Nullable Label line,
    double before,
    double after) {

  /** What grew. */
  public enum Reason implements Labelled {
    /** The time of one operation at equal size. */
    SLOWER,
    /** The number of a line's operations, and with it their time. */
    MORE_OPERATIONS,
    /** The measure's sum. */
    TOTAL;

    @Override
    public String label() {
      return Labelled.super.label().replace('_', '-');
    }
  }

  /** Null if it grew from nothing. */
  public @Nullable Double growthPercent() {
    return before == 0 ? null : 100 * (after - before) / before;
  }
}
