package dev.gpuagent.analysis.diff;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A batch in both runs, and how its speed changed. */
final class BatchPair {
  final Batch before;
  final Batch after;
  Noise.Speed speed = new Noise.Speed(1, 1, 1);

  BatchPair(Batch before, Batch after) {
    this.before = before;
    this.after = after;
  }

  /**
   * Sets every speed. Batches that can hardly tell alone go by all such of their line, and by all
   * such of their kernel in any range.
   */
  static void compare(List<Line> lines, Noise noise) {
    Map<Object, List<BatchPair>> pools = new LinkedHashMap<>();
    for (Line line : lines) {
      for (BatchPair pair : line.pairs) {
        pair.speed = pair.withSize(noise.compare(pair.before, pair.after));
        if (pair.isSameMix() || (pair.after.count() < Noise.MANY && pair.larger() == 1)) {
          pools.computeIfAbsent(line, key -> new ArrayList<>()).add(pair);
          pools.computeIfAbsent(line.label.name(), key -> new ArrayList<>()).add(pair);
        }
      }
    }
    pools.values().forEach(pool -> compareTogether(pool, noise));
  }

  /** How many times larger the later operations are, which may make them as much slower. */
  double larger() {
    return before.size() > 0 ? Math.max(1, after.size() / before.size()) : 1;
  }

  /** A change in time is no noise as far as it follows one in size. */
  private Noise.Speed withSize(Noise.Speed seen) {
    if (before.size() == 0 || after.size() == 0 || before.mixed() || after.mixed()) {
      return seen;
    }
    double size = after.size() / before.size();
    double time = seen.afterNs() / seen.beforeNs();
    double factor =
        size < 1 && time < 1
            ? Math.min(seen.factor(), Math.max(size, time))
            : Math.max(seen.factor(), Math.min(size, time));
    return new Noise.Speed(seen.beforeNs(), seen.afterNs(), factor);
  }

  private static void compareTogether(List<BatchPair> small, Noise noise) {
    double factor =
        noise.compare(
            Times.together(small.stream().map(pair -> pair.relative(pair.before)).toList()),
            Times.together(small.stream().map(pair -> pair.relative(pair.after)).toList()),
            small.stream().map(pair -> pair.after.exposure()).reduce(Exposure.NONE, Exposure::or));
    for (BatchPair pair : small) {
      double beforeNs = pair.before.times().percentile(50);
      double afterNs = pair.after.times().percentile(50);
      double shared = Math.min(factor, afterNs / beforeNs);
      if (shared > pair.speed.factor()) {
        pair.speed = new Noise.Speed(beforeNs, afterNs, shared);
      }
    }
  }

  private Times relative(Batch batch) {
    return isSameMix()
        ? batch.times().dividedBy(before.times())
        : batch.times().dividedBy(before.times().percentile(50));
  }

  /** Then the spread of the times is that of the sizes, and operations of one rank are alike. */
  private boolean isSameMix() {
    return before.mixed()
        && after.mixed()
        && before.count() == after.count()
        && before.size() > 0
        && before.size() == after.size();
  }
}
