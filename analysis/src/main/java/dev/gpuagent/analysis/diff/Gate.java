package dev.gpuagent.analysis.diff;

import java.util.Set;

/** Which measures may not grow by more than {@code percent}. */
public record Gate(double percent, Set<Measure> on) {
  /** Those that are judged range by range, which is the default. */
  public static final Set<Measure> BY_RANGE = Set.of(Measure.GPU, Measure.BYTES);

  public Gate(double percent) {
    this(percent, BY_RANGE);
  }

  public boolean judgesRanges() {
    return on.stream().anyMatch(BY_RANGE::contains);
  }

  double factor() {
    return 1 + percent / 100;
  }
}
