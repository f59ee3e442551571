package dev.gpuagent.analysis.diff;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.SizeTotals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** The durations of some operations, by rank: 0 is the fastest. There is at least one. */
final class Times {
  private record Step(double ns, long count) {}

  /** A mean, with the square of its standard error. */
  record Mean(double ns, double variance) {}

  final long count;
  private final List<Step> steps;

  private Times(List<Step> steps) {
    this.steps = steps.stream().sorted(Comparator.comparingDouble(Step::ns)).toList();
    count = steps.stream().mapToLong(Step::count).sum();
  }

  /** A histogram rounds down, by more when memory was short. The exact sum tells by how much. */
  static Times of(List<SizeTotals> sizes) {
    List<Step> steps = new ArrayList<>();
    for (SizeTotals size : sizes) {
      Distribution times = size.durations();
      double roundedNs =
          times.buckets().stream()
              .mapToDouble(bucket -> (double) bucket.nanoseconds() * (double) bucket.count())
              .sum();
      double factor = (double) size.gpuNs() / Math.max(1, roundedNs);
      for (Distribution.Bucket bucket : times.buckets()) {
        double ns = Math.min((double) times.maxNs(), factor * (double) bucket.nanoseconds());
        steps.add(new Step(Math.max((double) Math.max(1, times.minNs()), ns), bucket.count()));
      }
    }
    return new Times(steps);
  }

  static Times together(List<Times> all) {
    return new Times(all.stream().flatMap(times -> times.steps.stream()).toList());
  }

  Times dividedBy(double divisor) {
    return new Times(steps.stream().map(step -> new Step(step.ns / divisor, step.count)).toList());
  }

  /** Each by the one of its rank. There must be equally many. */
  Times dividedBy(Times other) {
    List<Step> ratios = new ArrayList<>();
    Iterator<Step> divisors = other.steps.iterator();
    Step divisor = new Step(1, 0);
    for (Step step : steps) {
      for (long left = step.count; left > 0; ) {
        divisor = divisor.count > 0 ? divisor : divisors.next();
        long taken = Math.min(left, divisor.count);
        ratios.add(new Step(step.ns / divisor.ns, taken));
        divisor = new Step(divisor.ns, divisor.count - taken);
        left -= taken;
      }
    }
    return new Times(ratios);
  }

  double at(long rank) {
    long left = rank;
    for (Step step : steps) {
      left -= step.count;
      if (left < 0) {
        return step.ns;
      }
    }
    return slowest();
  }

  double percentile(int percent) {
    return at((count - 1) * percent / 100);
  }

  double slowest() {
    return steps.get(steps.size() - 1).ns;
  }

  /** Of all but so many at each end. The error is Yuen's, for which those count at the end. */
  Mean trimmedMean(long fastest, long slowest) {
    double lowNs = at(fastest);
    double highNs = at(count - 1 - slowest);
    double sum = 0;
    double squares = 0;
    for (Step step : steps) {
      double overNs = Math.max(lowNs, Math.min(highNs, step.ns)) - lowNs;
      sum += overNs * (double) step.count;
      squares += overNs * overNs * (double) step.count;
    }
    double kept = (double) (count - fastest - slowest);
    return new Mean(
        lowNs + (sum - (double) slowest * (highNs - lowNs)) / kept,
        Math.max(0, squares - sum * sum / (double) count) / (kept * Math.max(1, kept - 1)));
  }
}
