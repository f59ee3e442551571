package dev.gpuagent.analysis.diff;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Totals;
import org.jspecify.annotations.Nullable;

/**
 * What some operations cost in one run.
 *
 * @param missing how many more there were, which were not measured
 */
public record Cost(
    long count,
    long missing,
    long gpuNs,
    @Nullable Double joules,
    @Nullable Double errorJoules,
    Spread spread) {
  static final Cost NONE = new Cost(0, 0, 0, null, null, Spread.NONE);

  /** Groups keep no distribution, so they are compared but never judged. */
  static Cost of(Group group) {
    return of(group.totals(), 0, Spread.NONE);
  }

  static Cost of(SiteRow row) {
    return of(row.totals(), row.missing(), Spread.of(row));
  }

  static Cost of(Profile run) {
    return of(
        Totals.sum(run.sites().stream().map(SiteRow::totals).toList()),
        run.notMeasured(),
        run.sites().stream().map(Spread::of).reduce(Spread.NONE, Spread::plus));
  }

  /** The host's time stands in the place of the device's. */
  static Cost of(CallRow calls) {
    return new Cost(calls.count(), 0, calls.hostNs(), null, null, Spread.NONE);
  }

  private static Cost of(Totals sum, long missing, Spread spread) {
    return new Cost(sum.count(), missing, sum.gpuNs(), sum.joules(), sum.errorJoules(), spread);
  }

  /** Whether the run has no such operations. */
  public boolean isAbsent() {
    return count + missing == 0;
  }

  /** Whether it has some, and measured none of them. */
  public boolean isUnknown() {
    return count == 0 && missing > 0;
  }
}
