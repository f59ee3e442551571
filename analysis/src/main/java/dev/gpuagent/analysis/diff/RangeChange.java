package dev.gpuagent.analysis.diff;

import dev.gpuagent.model.Labelled;
import org.jspecify.annotations.Nullable;

/**
 * A range in both runs, with those within it.
 *
 * @param name as users see it; null for the work outside ranges
 * @param fixedLength whether it is a benchmark, or was taken to repeat its work for a given time
 * @param doubtful whether it passed although it grew, as the runs cannot tell why it did
 */
public record RangeChange(
    @Nullable String name,
    Status status,
    Change change,
    boolean fixedLength,
    boolean regressed,
    boolean doubtful) {

  /** Only a range that is compared can regress. */
  public enum Status implements Labelled {
    COMPARED,
    ADDED,
    MISSING,
    WARM_UP,
    /** One of the runs may have it in "(others)". */
    FOLDED;

    @Override
    public String label() {
      return Labelled.super.label().replace('_', '-');
    }
  }
}
