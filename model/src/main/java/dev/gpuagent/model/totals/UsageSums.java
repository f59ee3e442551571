package dev.gpuagent.model.totals;

import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.InstanceTotals.Spread;
import dev.gpuagent.model.Usage;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What some instances have used: together, and each. */
public final class UsageSums {
  private final Map<Usage, Histogram> each = new EnumMap<>(Usage.class);
  private final Map<Usage, Long> sums = new EnumMap<>(Usage.class);
  private final Supplier<Histogram> newHistogram;

  public UsageSums(Supplier<Histogram> newHistogram) {
    this.newHistogram = newHistogram;
  }

  /** Returns by how many bytes its histograms grew. */
  public int add(InstanceTotals more) {
    int grown = 0;
    for (Map.Entry<Usage, Spread> one : more.usage().entrySet()) {
      grown += histogramOf(one.getKey()).add(one.getValue().each());
      sums.merge(one.getKey(), one.getValue().sum(), Long::sum);
    }
    return grown;
  }

  public void add(UsageSums other) {
    other.each.forEach((usage, histogram) -> histogramOf(usage).add(histogram));
    other.sums.forEach((usage, sum) -> sums.merge(usage, sum, Long::sum));
  }

  public long sum(Usage usage) {
    return sums.getOrDefault(usage, 0L);
  }

  /** Null if it was not measured. */
  public @Nullable Histogram each(Usage usage) {
    return each.get(usage);
  }

  Stream<Histogram> histograms() {
    return each.values().stream();
  }

  Map<Usage, Spread> spreads() {
    Map<Usage, Spread> all = new EnumMap<>(Usage.class);
    sums.forEach(
        (usage, sum) -> all.put(usage, new Spread(sum, histogramOf(usage).toDistribution())));
    return all;
  }

  private Histogram histogramOf(Usage usage) {
    return each.computeIfAbsent(usage, unused -> newHistogram.get());
  }
}
