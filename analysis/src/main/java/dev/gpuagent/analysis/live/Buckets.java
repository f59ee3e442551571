package dev.gpuagent.analysis.live;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Usage;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * A histogram for the metrics, in seconds, bytes or joules.
 *
 * @param counts one up to each bound, and one above the last
 */
public record Buckets(List<Double> bounds, List<Long> counts, double sum) {
  public static final Buckets JOULES = empty(decades(-2, 4));

  private static final Buckets SECONDS = empty(decades(-4, 2));
  private static final Buckets BYTES =
      empty(IntStream.rangeClosed(5, 16).mapToObj(power -> Math.pow(4, power)).toList());

  public static Buckets of(Usage usage) {
    return usage == Usage.BYTES ? BYTES : SECONDS;
  }

  /** What to multiply an amount by. */
  public static double scaleOf(Usage usage) {
    return usage == Usage.BYTES ? 1 : 1e-9;
  }

  public int indexOf(double value) {
    int found = Collections.binarySearch(bounds, value);
    return found >= 0 ? found : -found - 1;
  }

  public Buckets plus(Distribution more, long moreSum, double scale) {
    Long[] all = counts.toArray(new Long[0]);
    more.buckets().forEach(each -> all[indexOf(scale * each.nanoseconds())] += each.count());
    return new Buckets(bounds, Arrays.asList(all), sum + scale * moreSum);
  }

  public Buckets since(Buckets before) {
    return new Buckets(
        bounds,
        IntStream.range(0, counts.size())
            .mapToObj(i -> counts.get(i) - before.counts.get(i))
            .toList(),
        sum - before.sum);
  }

  private static Buckets empty(List<Double> bounds) {
    return new Buckets(bounds, Collections.nCopies(bounds.size() + 1, 0L), 0);
  }

  private static List<Double> decades(int from, int to) {
    return IntStream.range(from, to)
        .boxed()
        .flatMap(
            power ->
                DoubleStream.of(1, 2.5, 5).mapToObj(step -> Double.valueOf(step + "e" + power)))
        .toList();
  }
}
