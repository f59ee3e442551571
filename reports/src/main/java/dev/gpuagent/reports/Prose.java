package dev.gpuagent.reports;

import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Helper;
import dev.gpuagent.analysis.Totals;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.Units;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/** Sentences and names that several reports share. */
final class Prose {
  private Prose() {}

  static <T> List<T> first(int count, List<T> items) {
    return items.subList(0, Math.min(count, items.size()));
  }

  static String site(@Nullable String site) {
    return site == null ? "(unattributed)" : site;
  }

  static String optional(@Nullable Number value, DoubleFunction<String> unit) {
    return value == null ? "-" : unit.apply(value.doubleValue());
  }

  static String joulesWithError(Totals totals) {
    return joulesWithError(totals.joules(), totals.errorJoules());
  }

  static String joulesWithError(@Nullable Double joules, @Nullable Double error) {
    if (joules == null || error == null) {
      return "-";
    }
    return Units.joules(joules)
        + " +-"
        + (error < 9.99 * joules
            ? (long) Math.ceil(100 * error / joules) + "%"
            : Units.joules(error));
  }

  static String bytes(long bytes) {
    return bytes == 0 ? "-" : Units.bytes(bytes);
  }

  /** As 16x8, without the ones at its end. */
  static String size(@Nullable Dim3 size) {
    return size == null
        ? "-"
        : size.x()
            + (size.y() == 1 && size.z() == 1 ? "" : "x" + size.y())
            + (size.z() == 1 ? "" : "x" + size.z());
  }

  static String count(long timed, long notMeasured) {
    return timed + (notMeasured == 0 ? "" : " (+" + notMeasured + ")");
  }

  /** The value for --from that takes in the instance. */
  static String from(RangeInstance instance) {
    return seconds(Math.max(0, instance.startNs()), RoundingMode.FLOOR);
  }

  /** A window ends before this time. */
  static String to(RangeInstance instance) {
    return seconds(instance.endNs() + 1, RoundingMode.CEILING);
  }

  private static String seconds(long nanoseconds, RoundingMode outwards) {
    return BigDecimal.valueOf(nanoseconds, 9).setScale(6, outwards).toPlainString() + "s";
  }

  static String headline(Finding finding) {
    return finding.rule()
        + (finding.costNs() == 0
            ? ""
            : (finding.upperBound() ? ", up to " : ", ") + Units.time(finding.costNs()))
        + ", at "
        + site(finding.chiefFrame());
  }

  static String helper(Helper helper) {
    // A nested class's name has a dollar sign, which a shell would expand.
    String quote = helper.skip().contains("$") ? "'" : "\"";
    return "The call sites are in %s. With --skip %s, a report shows its callers:"
        .formatted(helper.name(), quote + helper.skip() + quote);
  }

  static String groupName(Group group) {
    return group.name()
        + (group.program() == null ? "" : " " + group.program())
        + (group.straggler()
            ? " (straggler)"
            : group.slowestProcess() != null ? " (straggler: " + group.slowestProcess() + ")" : "");
  }
}
