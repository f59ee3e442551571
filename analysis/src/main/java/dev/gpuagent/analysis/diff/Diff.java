package dev.gpuagent.analysis.diff;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.gpuagent.analysis.CallRow;
import dev.gpuagent.analysis.Group;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.Pairing.Pair;
import dev.gpuagent.analysis.findings.Finding;
import dev.gpuagent.analysis.findings.IdleTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Two runs side by side. All lists come with the largest change first.
 *
 * @param dissolved how many ranges count as work outside ranges, as the other run has it there
 * @param regressions those of the gated measures
 * @param comparable whether the runs have enough in common for the gate
 */
public record Diff(
    Profile before,
    Profile after,
    Change total,
    List<MeasureChange> measures,
    List<FindingChange> findings,
    List<SiteChange> sites,
    @Nullable Grouping grouping,
    List<GroupChange> groups,
    List<RangeChange> ranges,
    int dissolved,
    List<Regression> regressions,
    boolean comparable,
    @Nullable Gate gate) {
  private static final double TOLERATED_SHARE = 0.01;

  /**
   * A row of the report in both runs.
   *
   * @param label as in the later run, if it is there
   * @param siteBefore where it was in the earlier run
   */
  public record SiteChange(
      SiteRow.Label label, @Nullable String siteBefore, Change change, boolean regressed) {}

  /** A group in both runs. It is a straggler if it is one in the later run. */
  public record GroupChange(String name, Change change, boolean straggler) {}

  /** A finding that only one of the runs would bring up. */
  public record FindingChange(Finding finding, boolean came) {}

  public static Diff of(
      Profile before, Profile after, @Nullable Grouping grouping, @Nullable Gate gate) {
    Change total = new Change(Cost.of(before), Cost.of(after));
    Scopes scopes = new Scopes(before, after, gate);
    List<MeasureChange> measures =
        Arrays.stream(Measure.values())
            .map(measure -> MeasureChange.of(measure, before, after, total, scopes.whole, gate))
            .sorted(Comparator.comparingDouble(MeasureChange::size).reversed())
            .toList();
    List<Regression> regressions = gate == null ? List.of() : regressions(scopes, measures, gate);
    Set<SiteRow.Label> regressed =
        regressions.stream().flatMap(each -> Stream.ofNullable(each.line())).collect(toSet());
    List<SiteChange> sites =
        Matching.sites(before.sites(), after.sites()).stream()
            .map(pair -> site(pair, regressed))
            .sorted(
                Comparator.<SiteChange>comparingLong(site -> -Math.abs(site.change.growthNs()))
                    .thenComparing(site -> site.label.toString()))
            .toList();
    List<GroupChange> groups =
        grouping == null
            ? List.of()
            : groups(grouping, before, after)
                .sorted(Comparator.comparingLong(group -> -Math.abs(group.change.growthNs())))
                .toList();
    return new Diff(
        before,
        after,
        total,
        measures,
        findings(before, after),
        sites,
        grouping,
        groups,
        scopes.ranges(),
        scopes.matching.dissolved.size(),
        regressions,
        gate == null || !gate.judgesRanges() || scopes.isEnough(),
        gate);
  }

  public List<RangeChange> ranges(RangeChange.Status status) {
    return ranges.stream()
        .filter(range -> range.status() == status && range.name() != null)
        .toList();
  }

  public boolean totalRegressed() {
    return measures.stream()
        .anyMatch(change -> change.measure() == Measure.GPU && change.regressed());
  }

  /**
   * Why the gate cannot judge the runs, or null. One that lacks work must not pass for a fast one.
   */
  public @Nullable String unjudgeable() {
    if (gate == null) {
      return null;
    } else if (total.before().count() > 0 && total.after().count() == 0) {
      return "the later run timed no GPU work";
    }
    Stream<String> lacking =
        measures.stream()
            .filter(change -> change.gated() && change.before() != null && change.after() == null)
            .map(change -> "the later run lacks its " + change.measure().title);
    String tooLittle =
        total.before().count() == 0
            ? "the earlier run timed no GPU work"
            : "too little of the work is in ranges that both runs have";
    return Stream.of(
            lack("later", after, total.after()),
            lack("earlier", before, total.before()),
            lacking,
            Stream.ofNullable(comparable ? null : tooLittle))
        .flatMap(reasons -> reasons)
        .findFirst()
        .orElse(null);
  }

  /** A few operations that were counted but not measured leave a run fit to be judged. */
  private static Stream<String> lack(String which, Profile run, Cost all) {
    if (!run.faults().isEmpty() || (!run.complete() && all.missing() == 0)) {
      return Stream.of("the " + which + " recording is not complete");
    }
    return all.missing() > TOLERATED_SHARE * all.count()
        ? Stream.of("the " + which + " run lacks the times of " + all.missing() + " operations")
        : Stream.empty();
  }

  public boolean failed() {
    return !regressions.isEmpty() || unjudgeable() != null;
  }

  private static List<Regression> regressions(
      Scopes scopes, List<MeasureChange> measures, Gate gate) {
    return Stream.concat(
            scopes.regressions().filter(each -> gate.on().contains(each.measure())),
            measures.stream()
                .filter(change -> change.regressed() && !Gate.BY_RANGE.contains(change.measure()))
                .map(MeasureChange::asRegression))
        .sorted(
            Comparator.<Regression>comparingDouble(each -> each.before() / each.after())
                .thenComparing(Regression::measure))
        .toList();
  }

  private static List<FindingChange> findings(Profile before, Profile after) {
    List<FindingChange> changes = new ArrayList<>();
    for (Pair<Finding> pair : Matching.findings(before.findings(), after.findings())) {
      if (standsAlone(pair.after(), pair.before(), before)) {
        changes.add(new FindingChange(pair.latest(), true));
      } else if (standsAlone(pair.before(), pair.after(), after)) {
        changes.add(new FindingChange(requireNonNull(pair.before()), false));
      }
    }
    changes.sort(Comparator.comparingLong(change -> -change.finding.costNs()));
    return changes;
  }

  /**
   * One that is minor, or under its threshold, only because the run grew around it has not gone.
   * Nor has one that the other run may have unseen, for lack of a timeline.
   */
  private static boolean standsAlone(
      @Nullable Finding finding, @Nullable Finding partner, Profile other) {
    if (finding == null
        || finding.minor()
        || 2 * other.unseenNs() > Math.min(finding.costNs(), other.wallNs())) {
      return false;
    }
    return partner == null
        ? 2 * sameIdleNs(finding, other) <= finding.costNs()
        : partner.minor() && 2 * partner.costNs() <= finding.costNs();
  }

  private static long sameIdleNs(Finding finding, Profile other) {
    return other.idle().stream()
        .filter(idle -> idle.reason().equals(finding.idle()))
        .mapToLong(IdleTime::nanoseconds)
        .sum();
  }

  private static Stream<GroupChange> groups(Grouping by, Profile before, Profile after) {
    return by == Grouping.CALL
        ? Matching.calls(before.calls(), after.calls()).stream().map(Diff::calls)
        : Matching.groups(by, before.groups(by), after.groups(by)).stream().map(Diff::group);
  }

  private static GroupChange calls(Pair<CallRow> pair) {
    CallRow.Label label = pair.latest().label();
    String name = label.call() + (label.site() == null ? "" : " at " + label.site());
    return new GroupChange(name, pair.change(Cost::of), false);
  }

  private static SiteChange site(Pair<SiteRow> pair, Set<SiteRow.Label> regressed) {
    Change change = pair.change(Cost::of);
    String siteBefore = pair.before() == null ? null : pair.before().label().site();
    return new SiteChange(
        pair.latest().label(),
        siteBefore,
        change,
        pair.after() != null && regressed.contains(pair.latest().label()));
  }

  private static GroupChange group(Pair<Group> pair) {
    Group group = pair.latest();
    String earlierName = requireNonNullElse(pair.before(), group).name();
    return new GroupChange(
        group.name() + (earlierName.equals(group.name()) ? "" : " (was " + earlierName + ")"),
        pair.change(Cost::of),
        pair.after() != null && (group.straggler() || group.slowestProcess() != null));
  }
}
