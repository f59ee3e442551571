package dev.gpuagent.analysis.diff;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.gpuagent.analysis.InstanceRow;
import dev.gpuagent.analysis.RangeRows;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.SizeTotals;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How much more work a range did in the later run, if it repeats its work for a given time, as a
 * benchmark or a load test does. Then more operations mean more work, and not a regression.
 *
 * @param loop the earlier run's lines that run in every round
 * @param unevenness how many times faster the count of one of them grew than that of another, if
 *     nothing tells which of them counts the rounds
 * @param isBenchmark whether they are a benchmark's operations, which hold for the ranges within it
 */
record Rounds(double factor, Set<SiteRow.Label> loop, double unevenness, boolean isBenchmark) {
  static final Rounds SAME = new Rounds(1, Set.of(), 1, false);

  private static final int RECURS = 5;
  private static final int RAREST_PART = 50;
  private static final int ENOUGH_INSTANCES = 30;
  private static final double MOST_HOST_GAIN = 2;
  private static final double SHORTEST_NS = 90e6;
  private static final double LEAST_TOLERANCE = 0.03;
  private static final double MOST_TOLERANCE = 0.12;

  private record Both(SiteRow before, SiteRow after) {
    double countFactor() {
      return (double) count(after) / (double) count(before);
    }
  }

  /**
   * A range in one run.
   *
   * @param rows with those of the ranges within it
   */
  record Run(List<SiteRow> rows, @Nullable InstanceRow instances) {
    /** Some work may lie in instances that were not measured. */
    double rounds() {
      return (double) count() * Math.max(1, gpuNs() / (double) requireNonNull(instances).gpuNs());
    }

    boolean isBenchmark() {
      return hasInstances() && requireNonNull(instances).isBenchmark();
    }

    boolean hasManyInstances() {
      return hasInstances() && count() >= ENOUGH_INSTANCES;
    }

    private boolean hasInstances() {
      return instances != null && instances.gpuNs() > 0;
    }

    long count() {
      return instances == null ? 0 : instances.count();
    }

    double gpuNs() {
      return (double) Cost.of(rows).gpuNs();
    }
  }

  /**
   * Null for fixed work.
   *
   * @param mayBeTest a test's length is often that of its host's work, whatever it launches
   */
  static @Nullable Rounds of(Run before, Run after, boolean mayBeTest) {
    if (before.isBenchmark() && after.isBenchmark()) {
      return new Rounds(after.rounds() / before.rounds(), inEachOperation(before), 1, true);
    }
    List<Both> loop = loop(before.rows, after.rows);
    if (loop.isEmpty() || !lastsEquallyLong(loop)) {
      return null;
    }
    Set<SiteRow.Label> labels = loop.stream().map(line -> line.before.label()).collect(toSet());
    if (before.hasManyInstances() && after.hasManyInstances()) {
      return before.count() == after.count()
          ? null
          : new Rounds(after.rounds() / before.rounds(), labels, 1, false);
    }
    // A clock would hardly stop a loop at the very same count, or at a multiple of it.
    if (loop.stream().anyMatch(line -> count(line.after) % count(line.before) == 0)
        || (mayBeTest
            && loop.get(0).countFactor() >= MOST_HOST_GAIN
            && after.gpuNs() >= MOST_HOST_GAIN * before.gpuNs())) {
      return null;
    }
    // Twice the launches for each copy look just like half the copies for each launch.
    double most = loop.stream().mapToDouble(Both::countFactor).max().orElseThrow();
    double least = loop.stream().mapToDouble(Both::countFactor).min().orElseThrow();
    return new Rounds(Math.max(most, sizeFactor(loop)), labels, most / least, false);
  }

  /** For a range within this one, which may do the same work however many rounds there are. */
  Rounds within() {
    return new Rounds(factor, Set.of(), 1, false);
  }

  /** What a line's earlier operations are scaled by. One that is not in the loop may be set-up. */
  double factorOf(SiteRow.Label before, double countFactor) {
    return loop.contains(before)
        ? factor
        : Math.max(Math.min(1, factor), Math.min(Math.max(1, factor), countFactor));
  }

  /** The others may set something up at its first use. */
  private static Set<SiteRow.Label> inEachOperation(Run benchmark) {
    long longestNs = benchmark.rows.stream().mapToLong(RangeRows::lengthNs).max().orElse(0);
    return benchmark.rows.stream()
        .filter(row -> count(row) >= Math.min(RECURS, benchmark.count()))
        .filter(row -> benchmark.count() < RECURS || 2 * RangeRows.lengthNs(row) >= longestNs)
        .map(SiteRow::label)
        .collect(toSet());
  }

  /** The lines in both runs that run often and all along, the most frequent first. */
  private static List<Both> loop(List<SiteRow> before, List<SiteRow> after) {
    List<Both> lines =
        Matching.lines(before, after).stream()
            .filter(pair -> pair.before() != null && pair.after() != null)
            .map(pair -> new Both(pair.earliest(), pair.latest()))
            .filter(line -> count(line.before) >= RECURS)
            .sorted(Comparator.comparingLong(line -> -count(line.before)))
            .toList();
    return lines.stream()
        .filter(line -> RAREST_PART * count(line.before) >= count(lines.get(0).before))
        .filter(
            line -> 2 * RangeRows.lengthNs(line.before) >= RangeRows.lengthNs(lines.get(0).before))
        .toList();
  }

  /**
   * The last round may end at any time after the deadline. The more the count has changed, the less
   * a like length can be chance, which leaves room for a host that stalled at either end.
   */
  private static boolean lastsEquallyLong(List<Both> loop) {
    Both line = loop.get(0);
    Both rarest = loop.get(loop.size() - 1);
    long rounds = Math.max(RECURS, Math.min(count(rarest.before), count(rarest.after)));
    double change = Math.max(line.countFactor(), 1 / line.countFactor()) - 1;
    double tolerance =
        Math.max(LEAST_TOLERANCE + 1.0 / (double) rounds, Math.min(MOST_TOLERANCE, change / 5));
    double beforeNs = (double) RangeRows.lengthNs(line.before);
    double afterNs = (double) RangeRows.lengthNs(line.after);
    return beforeNs >= SHORTEST_NS && Math.abs(afterNs / beforeNs - 1) <= tolerance;
  }

  /** Fewer rounds may be larger ones. Kernels tell that, and in a loop without any, copies. */
  private static double sizeFactor(List<Both> loop) {
    List<Both> kernels =
        loop.stream().filter(line -> line.before.label().kind() == OperationKind.KERNEL).toList();
    return (kernels.isEmpty() ? loop : kernels)
        .stream()
            .filter(line -> sumOfSizes(line.before) > 0)
            .mapToDouble(line -> sumOfSizes(line.after) / sumOfSizes(line.before))
            .max()
            .orElse(0);
  }

  private static double sumOfSizes(SiteRow row) {
    return RangeRows.sizes(row).stream().mapToDouble(SizeTotals::sumOfSizes).sum();
  }

  private static long count(SiteRow row) {
    return row.totals().count();
  }
}
