package dev.gpuagent.analysis.diff;

import static dev.gpuagent.analysis.RangeRows.OUTSIDE;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.gpuagent.analysis.InstanceRow;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.RangeRows;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.Pairing.Pair;
import dev.gpuagent.analysis.diff.RangeChange.Status;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.SizeTotals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the scopes of two runs from their ranges, and has them judged. */
final class Scopes {
  private static final double LEAST_SHARE = 0.1;
  private static final double LEAST_SHARE_OUTSIDE = 0.5;

  /** All the work that is compared. */
  final Scope whole = new Scope(null);

  final RangeMatching matching;
  private final Map<String, Scope> scopes = new LinkedHashMap<>();
  private final Side before;
  private final Side after;
  private final @Nullable Gate gate;

  /** What is looked up in one run. */
  private final class Side {
    final Map<String, List<SiteRow>> own;
    final Map<String, List<SiteRow>> withInner = new HashMap<>();
    final Map<String, InstanceRow> instances;
    final Map<Object, Long> countsBySize;

    Side(Profile run, Map<String, List<SiteRow>> own, UnaryOperator<String> renamed) {
      this.own = own;
      instances =
          run.instances().stream()
              .collect(toMap(row -> renamed.apply(row.range()), row -> row, (one, other) -> one));
      countsBySize = Matching.countsBySize(run.sites());
      own.forEach(
          (place, rows) ->
              (isCompared(place) ? RangePaths.around(place) : List.of(place))
                  .forEach(
                      path ->
                          withInner.computeIfAbsent(path, key -> new ArrayList<>()).addAll(rows)));
      withInner.replaceAll((path, rows) -> RangeRows.joined(rows));
    }

    List<SiteRow> own(String place) {
      return own.getOrDefault(place, List.of());
    }

    List<SiteRow> all(String place) {
      return withInner.getOrDefault(place, List.of());
    }

    Rounds.Run run(String place) {
      return new Rounds.Run(all(place), instances.get(RangePaths.shown(place)));
    }

    long gpuNs(Status status) {
      return own.entrySet().stream()
          .filter(place -> matching.places.get(place.getKey()) == status)
          .mapToLong(place -> Cost.of(place.getValue()).gpuNs())
          .sum();
    }
  }

  Scopes(Profile earlier, Profile later, @Nullable Gate gate) {
    this.gate = gate;
    matching = new RangeMatching(earlier, later);
    before = new Side(earlier, matching.before, matching.cases::asLater);
    after = new Side(later, matching.after, UnaryOperator.identity());
    Map<SiteRow.Label, Long> lost = new HashMap<>(matching.foldedBefore);
    earlier.sites().forEach(row -> lost.merge(row.label(), row.missing(), Long::sum));
    long lostAnywhere =
        earlier.notMeasured() - earlier.sites().stream().mapToLong(SiteRow::missing).sum();
    for (String place : matching.places.keySet()) {
      if (isCompared(place)) {
        open(place, lost, Math.max(0, lostAnywhere));
      }
    }
    if (gate != null) {
      List<Line> lines = scopes.values().stream().flatMap(scope -> scope.lines.stream()).toList();
      BatchPair.compare(lines, new Noise(gate, lines.stream().flatMap(Line::batches).toList()));
      whole.judge(gate, Rounds.SAME);
    }
  }

  /** Whether they are gated or not. */
  Stream<Regression> regressions() {
    return Stream.concat(scopes.values().stream(), Stream.of(whole))
        .flatMap(scope -> scope.regressions.stream());
  }

  /** The largest change first. */
  List<RangeChange> ranges() {
    return matching.places.entrySet().stream()
        .map(place -> range(place.getKey(), place.getValue()))
        .sorted(Comparator.comparingLong(range -> -Math.abs(range.change().growthNs())))
        .toList();
  }

  /**
   * Whether what is compared stands for both runs: a fair part of the time, or else of the ranges.
   * Where half of the earlier ones are missing, the others may be no more than their set-up.
   */
  boolean isEnough() {
    long compared = outermost(Status.COMPARED);
    long folded = outermost(Status.FOLDED);
    double share = compared == 0 ? LEAST_SHARE_OUTSIDE : LEAST_SHARE;
    return whole.load.count().before() > 0
        && (hasShare(before, share) || compared > outermost(Status.MISSING) + folded)
        && (hasShare(after, share)
            || (compared > 0 && compared >= outermost(Status.ADDED) + folded));
  }

  private boolean hasShare(Side run, double share) {
    long allNs =
        Stream.of(Status.COMPARED, Status.ADDED, Status.MISSING, Status.FOLDED)
            .mapToLong(run::gpuNs)
            .sum();
    return allNs > 0 && (double) run.gpuNs(Status.COMPARED) >= share * (double) allNs;
  }

  private long outermost(Status status) {
    return matching.places.entrySet().stream()
        .filter(place -> place.getValue() == status && !place.getKey().equals(OUTSIDE))
        .filter(place -> RangePaths.outer(place.getKey()) == null)
        .count();
  }

  private void open(String place, Map<SiteRow.Label, Long> lost, long lostAnywhere) {
    Scope scope = new Scope(nameOf(place));
    scopes.put(place, scope);
    String outer = RangePaths.outer(place);
    Scope around = outer == null ? whole : requireNonNull(scopes.get(outer));
    around.inner.add(scope);
    scope.rounds =
        around.rounds != null && around.rounds.isBenchmark()
            ? around.rounds
            : Rounds.of(before.run(place), after.run(place), !place.equals(OUTSIDE));
    BiPredicate<SiteRow, Long> belongs = belongsTo(place);
    for (Pair<SiteRow> rows : Matching.lines(before.own(place), after.own(place))) {
      long lostHere = lostAnywhere + lost.getOrDefault(rows.earliest().label(), 0L);
      scope.lines.add(new Line(rows, lostHere, belongs));
    }
  }

  /**
   * What a program does once, in whichever test comes first, is no part of that test. A range has
   * such work in only one of the runs, while both have equally much of it.
   */
  private BiPredicate<SiteRow, Long> belongsTo(String place) {
    Map<Object, Long> earlier = Matching.countsBySize(before.own(place));
    Map<Object, Long> later = Matching.countsBySize(after.own(place));
    return (row, size) -> {
      Object key = List.of(Matching.work(row), size);
      return size == SizeTotals.MIXED
          || (earlier.containsKey(key) && later.containsKey(key))
          || !before.countsBySize.getOrDefault(key, 0L).equals(after.countsBySize.get(key));
    };
  }

  private RangeChange range(String place, Status status) {
    Scope scope = scopes.get(place);
    Gate by = gate;
    boolean regressed =
        scope != null && by != null && scope.has(each -> by.on().contains(each.measure()));
    return new RangeChange(
        nameOf(place),
        status,
        new Change(Cost.of(before.all(place)), Cost.of(after.all(place))),
        scope != null && scope.rounds != null,
        regressed,
        scope != null
            && by != null
            && by.on().contains(Measure.GPU)
            && !regressed
            && scope.isInDoubt(by));
  }

  private boolean isCompared(String place) {
    return matching.places.get(place) == Status.COMPARED;
  }

  private static @Nullable String nameOf(String place) {
    return place.equals(OUTSIDE) ? null : RangePaths.shown(place);
  }
}
