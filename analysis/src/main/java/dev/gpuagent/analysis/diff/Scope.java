package dev.gpuagent.analysis.diff;

import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.diff.Regression.Reason;
import dev.gpuagent.model.OperationKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Work that is judged by itself: a range that both runs have, the work outside, or all of that. */
final class Scope {
  private static final double LEAST_NS = 20e3;
  private static final double LEAST_EACH_NS = 500;
  private static final double LEAST_BYTES = 16 << 10;
  private static final double LEAST_LINE_SHARE = 0.02;
  private static final double SAME_COUNT = 0.03;
  private static final int LEAST_LINE_COUNT = 5;

  final List<Line> lines = new ArrayList<>();
  final List<Scope> inner = new ArrayList<>();

  /** Its own, which those of the scopes within it do not explain. */
  final List<Regression> regressions = new ArrayList<>();

  /** Null if its work is fixed. */
  @Nullable Rounds rounds;

  Load load = Load.NONE;
  private final @Nullable String name;

  Scope(@Nullable String name) {
    this.name = name;
  }

  /** Judges the scopes within it too. Call it once the pairs of all lines have their speeds. */
  void judge(Gate gate, Rounds around) {
    Rounds own = rounds == null ? around.within() : rounds;
    inner.forEach(scope -> scope.judge(gate, own));
    Map<SiteRow.Label, Load> loads = new LinkedHashMap<>();
    addUp(own, loads);
    load = loads.values().stream().reduce(Load.NONE, Load::plus);
    double leastNs = Math.max(LEAST_NS, LEAST_LINE_SHARE * load.sureNs().before());
    Map<String, Double> growthNs = new HashMap<>();
    loads.forEach((line, its) -> growthNs.merge(line.name(), its.sureNs().amount(), Double::sum));
    List<Load> lost = lostKernels(loads);
    for (Line line : lines) {
      Load its = line.load(own);
      double allowedNs = leastNs + fusedNs(its, lost);
      judgeSpeed(line, gate, allowedNs);
      // Launches that only moved here from another line are no growth.
      if (growthNs.getOrDefault(line.label.name(), 0.0) >= leastNs) {
        judgeCount(line, its, gate, allowedNs);
      }
    }
    for (Measure measure : List.of(Measure.GPU, Measure.BYTES)) {
      if (grew(measure, gate) && !has(regression -> regression.measure() == measure)) {
        judgeTotal(measure, loads, gate);
      }
    }
  }

  /** Whether its total regressed. Work that has nothing to compare with counts only around it. */
  boolean grew(Measure measure, Gate gate) {
    return load.count().before() > 0
        && load.judged(measure).exceeds(gate, measure == Measure.BYTES ? LEAST_BYTES : LEAST_NS);
  }

  /** Whether it has grown, be that noise or more work or not. */
  boolean isInDoubt(Gate gate) {
    return (load.count().before() > 0 && load.gpuNs().exceeds(gate, LEAST_NS))
        || (rounds != null && rounds.unevenness() > gate.factor());
  }

  boolean has(Predicate<Regression> wanted) {
    return regressions.stream().anyMatch(wanted)
        || inner.stream().anyMatch(scope -> scope.has(wanted));
  }

  private void addUp(Rounds by, Map<SiteRow.Label, Load> loads) {
    lines.forEach(line -> loads.merge(line.label, line.load(by), Load::plus));
    inner.forEach(scope -> scope.addUp(scope.rounds == null ? by : scope.rounds, loads));
  }

  private void judgeSpeed(Line line, Gate gate, double leastNs) {
    List<BatchPair> slower =
        line.pairs.stream()
            .filter(pair -> each(pair).exceeds(gate, LEAST_EACH_NS))
            .sorted(Comparator.comparingDouble(Scope::lostNs).reversed())
            .toList();
    if (slower.stream().mapToDouble(Scope::lostNs).sum() >= leastNs) {
      BatchPair chief = slower.get(0);
      Growth shown = new Growth(chief.larger() * chief.speed.beforeNs(), chief.speed.afterNs());
      add(Measure.GPU, Reason.SLOWER, line.label, shown);
    }
  }

  /** None outside ranges, where they may be those of a test that was skipped. */
  private List<Load> lostKernels(Map<SiteRow.Label, Load> loads) {
    return loads.entrySet().stream()
        .filter(line -> name != null && line.getKey().kind() == OperationKind.KERNEL)
        .map(Map.Entry::getValue)
        .filter(its -> its.count().after() == 0)
        .toList();
  }

  /** The time of the lost kernels that ran as often as this line: it may do their work now. */
  private static double fusedNs(Load line, List<Load> lost) {
    return lost.stream()
        .filter(
            other ->
                Math.abs(other.count().before() - line.count().after())
                    <= SAME_COUNT * line.count().after())
        .mapToDouble(other -> other.sureNs().before())
        .sum();
  }

  private static Growth each(BatchPair pair) {
    double beforeNs = pair.speed.beforeNs();
    return new Growth(pair.larger() * beforeNs, pair.speed.factor() * beforeNs);
  }

  private static double lostNs(BatchPair pair) {
    return (double) pair.after.count() * each(pair).amount();
  }

  /** A line that is new or seldom run is judged only as a part of the total. */
  private void judgeCount(Line line, Load its, Gate gate, double leastNs) {
    if (its.count().before() > 0
        && its.count().after() >= LEAST_LINE_COUNT
        && its.sureNs().exceeds(gate, leastNs)) {
      if (its.count().exceeds(gate, 1)) {
        add(Measure.GPU, Reason.MORE_OPERATIONS, line.label, its.count());
      } else if (regressions.stream().noneMatch(known -> line.label.equals(known.line()))) {
        add(Measure.GPU, Reason.TOTAL, line.label, shownNs(its, gate));
      }
    }
  }

  private void judgeTotal(Measure measure, Map<SiteRow.Label, Load> loads, Gate gate) {
    SiteRow.Label chief =
        loads.entrySet().stream()
            .max(Comparator.comparingDouble(line -> line.getValue().judged(measure).amount()))
            .orElseThrow()
            .getKey();
    add(
        measure,
        Reason.TOTAL,
        chief,
        measure == Measure.BYTES ? load.bytes() : shownNs(load, gate));
  }

  /** The measured times, unless noise in the earlier run hides the growth in them. */
  private static Growth shownNs(Load load, Gate gate) {
    return load.gpuNs().exceeds(gate, 0) ? load.gpuNs() : load.sureNs();
  }

  private void add(Measure measure, Reason reason, SiteRow.Label line, Growth growth) {
    regressions.add(new Regression(measure, reason, name, line, growth.before(), growth.after()));
  }
}
