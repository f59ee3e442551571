package dev.gpuagent.analysis.findings;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something to change in the program.
 *
 * @param rule its name, which scripts depend on
 * @param costNs the time that following the advice would save
 * @param upperBound whether that is only the most that it can save
 * @param lines the Java lines that it is about, the chief one first
 * @param minor true if it gains too little to bring it up unasked
 * @param idle the chief reason of the idle time that it is about; null for other rules
 */
public record Finding(
    String rule,
    @Nullable String site,
    long costNs,
    boolean upperBound,
    String evidence,
    String advice,
    List<Line> lines,
    boolean minor,
    IdleTime.@Nullable Reason idle) {

  /** What can end the program first, then by saving. One that is only possible counts half. */
  public static final Comparator<Finding> BY_RANK =
      Comparator.comparing(Finding::minor)
          .thenComparing(finding -> !finding.rule.equals(Rule.OUT_OF_MEMORY.label()))
          .thenComparing(finding -> !finding.isOnMemory())
          .thenComparingLong(finding -> -finding.costNs / (finding.upperBound ? 2 : 1));

  /**
   * A line's part in a finding or in idle time.
   *
   * @param nanoseconds 0 for a line that only leads there
   * @param note such as "in java.lang.String.format"; may be empty
   */
  public record Line(String frame, long nanoseconds, String note) {
    Line plus(Line more) {
      return new Line(frame, nanoseconds + more.nanoseconds, note);
    }
  }

  /** Such a one rests on the totals, and states no cost. */
  public boolean isOnMemory() {
    return rule.equals(Rule.OUT_OF_MEMORY.label()) || rule.equals(Rule.LEAKED_MEMORY.label());
  }

  /** The line to look at first. */
  public @Nullable String chiefFrame() {
    return lines.isEmpty() ? site : lines.get(0).frame;
  }
}
