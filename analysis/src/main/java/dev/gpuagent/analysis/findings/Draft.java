package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.CallPath;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one rule found in one place. Several may be one problem.
 *
 * @param paths stacks that lead there
 * @param minor null where its problem's cost decides
 */
record Draft(
    Rule rule,
    Place place,
    long costNs,
    String evidence,
    String advice,
    List<Finding.Line> lines,
    Collection<CallPath> paths,
    @Nullable Boolean minor,
    IdleTime.@Nullable Reason idle,
    boolean upperBound) {
  static Draft of(
      Rule rule, CallStats call, long costNs, String evidence, @Nullable Boolean minor) {
    Place place = call.key.place();
    List<Finding.Line> lines =
        place.site() == null ? List.of() : List.of(new Finding.Line(place.site(), costNs, ""));
    List<CallPath> paths = call.commonestPaths();
    return new Draft(rule, place, costNs, evidence, rule.advice, lines, paths, minor, null, false);
  }

  Draft advising(String other) {
    return new Draft(rule, place, costNs, evidence, other, lines, paths, minor, idle, upperBound);
  }

  Draft asUpperBound() {
    return new Draft(rule, place, costNs, evidence, advice, lines, paths, minor, idle, true);
  }

  /** The reason is added to the evidence. */
  Draft times(double factor, String reason) {
    List<Finding.Line> scaled =
        lines.stream()
            .map(
                line ->
                    new Finding.Line(
                        line.frame(), (long) (factor * line.nanoseconds()), line.note()))
            .toList();
    return new Draft(
        rule,
        place,
        (long) (factor * costNs),
        evidence + reason,
        advice,
        scaled,
        paths,
        minor,
        idle,
        upperBound);
  }
}
