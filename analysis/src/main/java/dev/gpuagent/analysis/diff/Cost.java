package dev.gpuagent.analysis.diff;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Totals;
import dev.gpuagent.model.OperationKind;
import java.util.List;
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
    long copiedBytes) {
  static final Cost NONE = new Cost(0, 0, 0, null, null, 0);

  static Cost of(Group group) {
    long copied = group.sites().stream().mapToLong(row -> copied(row.label(), row.totals())).sum();
    return of(group.totals(), 0, copied);
  }

  static Cost of(SiteRow row) {
    return of(List.of(row), row.missing());
  }

  static Cost of(List<SiteRow> rows) {
    return of(rows, 0);
  }

  static Cost of(Profile run) {
    return of(run.sites(), run.notMeasured());
  }

  /** The host's time stands in the place of the device's. */
  static Cost of(CallRow calls) {
    return new Cost(calls.count(), 0, calls.hostNs(), null, null, 0);
  }

  private static Cost of(List<SiteRow> rows, long missing) {
    return of(
        Totals.sum(rows.stream().map(SiteRow::totals).toList()),
        missing,
        rows.stream().mapToLong(row -> copied(row.label(), row.totals())).sum());
  }

  private static Cost of(Totals sum, long missing, long copied) {
    return new Cost(sum.count(), missing, sum.gpuNs(), sum.joules(), sum.errorJoules(), copied);
  }

  private static long copied(SiteRow.Label label, Totals totals) {
    return label.kind() == OperationKind.COPY ? totals.bytes() : 0;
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
