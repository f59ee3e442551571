package dev.gpuagent.trace.diff;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.trace.analysis.SiteRow;
import dev.gpuagent.trace.analysis.Totals;
import org.jspecify.annotations.Nullable;

/**
 * What some operations cost in one run.
 *
 * @param undisturbedNs the time had each been as fast as the tenth percentile of its row
 * @param variance of {@code gpuNs}, if durations are independent
 */
public record Cost(
    long count, long gpuNs, @Nullable Double joules, double undisturbedNs, double variance) {
  static final Cost NONE = new Cost(0, 0, null, 0, 0);

  static Cost of(SiteRow row) {
    Totals totals = row.totals();
    return new Cost(
        totals.count(),
        totals.gpuNs(),
        totals.joules(),
        (double) totals.count() * requireNonNullElse(row.durations().percentile(10), 0L),
        totals.count() * Math.pow(row.durations().standardDeviation(), 2));
  }

  /** Groups keep no distribution, so they are compared but never judged. */
  static Cost of(Totals totals) {
    return new Cost(totals.count(), totals.gpuNs(), totals.joules(), 0, 0);
  }

  Cost plus(Cost more) {
    Double sum = joules;
    if (more.joules != null) {
      sum = more.joules + requireNonNullElse(joules, 0.0);
    }
    return new Cost(
        count + more.count,
        gpuNs + more.gpuNs,
        sum,
        undisturbedNs + more.undisturbedNs,
        variance + more.variance);
  }
}
