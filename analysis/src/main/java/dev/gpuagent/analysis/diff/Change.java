package dev.gpuagent.analysis.diff;

import org.jspecify.annotations.Nullable;

/** One thing's cost in both runs. */
public record Change(Cost before, Cost after) {
  public long growthNs() {
    return before.isUnknown() || after.isUnknown() ? 0 : after.gpuNs() - before.gpuNs();
  }

  /** Null for what is new, or was not measured. */
  public @Nullable Double growthPercent() {
    return before.gpuNs() == 0 || after.isUnknown() ? null : 100.0 * growthNs() / before.gpuNs();
  }
}
