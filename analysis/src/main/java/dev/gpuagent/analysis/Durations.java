package dev.gpuagent.analysis;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Histogram;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The statistics of a histogram of times. They rest on the bits that totals keep, so a timeline
 * gives the same.
 */
public final class Durations {
  private final Histogram histogram;
  private final Distribution times;

  /** How many times were at most {@code upToNs}, and above the bucket before. */
  public record Bucket(long upToNs, long count) {}

  public Durations(Histogram histogram) {
    this.histogram = histogram;
    times = histogram.toDistribution();
  }

  /** Null when there are no times. */
  public @Nullable Long percentile(double percent) {
    long left =
        Math.max(1, (long) Math.ceil(Math.nextDown(percent) * (double) times.count() / 100));
    for (Distribution.Bucket bucket : times.buckets()) {
      left -= bucket.count();
      if (left <= 0) {
        return middle(bucket);
      }
    }
    return null;
  }

  public long max() {
    return times.maxNs();
  }

  public double standardDeviation() {
    double count = (double) Math.max(1, times.count());
    double mean =
        times.buckets().stream()
                .mapToDouble(each -> (double) each.count() * (double) middle(each))
                .sum()
            / count;
    return Math.sqrt(
        times.buckets().stream()
                .mapToDouble(
                    each -> (double) each.count() * Math.pow((double) middle(each) - mean, 2))
                .sum()
            / count);
  }

  /** Equal steps on a logarithmic scale, from the shortest time to the longest. */
  public List<Bucket> buckets(int count) {
    double lowest = (double) Math.max(1, times.minNs());
    double logRange = Math.log(Math.max(1.05, (double) times.maxNs() / lowest));
    LongToDoubleFunction position =
        ns -> Math.max(0, Math.min(count, count * Math.log((double) ns / lowest) / logRange));
    double[] counts = new double[count];
    for (Distribution.Bucket step : histogram.buckets().buckets()) {
      long lastNs = step.nanoseconds() + histogram.stepNs(step.nanoseconds()) - 1;
      spread(
          (double) step.count(),
          position.applyAsDouble(step.nanoseconds()),
          position.applyAsDouble(Math.min(times.maxNs(), lastNs)),
          counts);
    }
    List<Bucket> buckets = new ArrayList<>();
    double sum = 0;
    for (int i = 0; i < count; sum += counts[i++]) {
      buckets.add(
          new Bucket(
              Math.round(lowest * Math.exp(logRange * (i + 1) / count)),
              Math.round(sum + counts[i]) - Math.round(sum)));
    }
    return buckets;
  }

  private long middle(Distribution.Bucket bucket) {
    long ns = bucket.nanoseconds();
    long stepNs = Math.max(histogram.stepNs(ns), Long.highestOneBit(ns) >> (Distribution.BITS - 1));
    return Math.max(times.minNs(), Math.min(times.maxNs(), ns + stepNs / 2));
  }

  /** The times of one step may lie anywhere in it, and it may be wider than a bar. */
  private static void spread(double times, double from, double to, double[] bars) {
    for (int bar = Math.min(bars.length - 1, (int) from); bar <= to && bar < bars.length; bar++) {
      bars[bar] +=
          to > from ? times * (Math.min(to, bar + 1) - Math.max(from, bar)) / (to - from) : times;
    }
  }
}
