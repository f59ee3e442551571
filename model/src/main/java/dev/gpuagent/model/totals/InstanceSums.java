package dev.gpuagent.model.totals;

import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.InstanceTotals.Spread;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.Usage;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The finished instances of one range: what each has used, and the slowest. */
public final class InstanceSums implements Section.Sums<InstanceSums> {
  public final Map<Usage, Histogram> each = new EnumMap<>(Usage.class);
  public final Map<Usage, Long> sums = new EnumMap<>(Usage.class);
  public final List<RangeInstance> slowest = new ArrayList<>(0);
  public long count;

  private final Folding folding;
  private long firstNs = Long.MAX_VALUE;
  private long lastNs = Long.MIN_VALUE;

  InstanceSums(Folding folding) {
    this.folding = folding;
  }

  @Override
  public void add(InstanceSums other) {
    other.each.forEach((usage, histogram) -> histogramOf(usage).add(histogram));
    other.sums.forEach((usage, sum) -> sums.merge(usage, sum, Long::sum));
    other.slowest.forEach(instance -> instance.rankIn(slowest));
    add(other.count, other.firstNs, other.lastNs);
  }

  @Override
  public long weight() {
    return sums.getOrDefault(Usage.GPU, 0L) + count;
  }

  void add(InstanceTotals more) {
    more.usage()
        .forEach(
            (usage, spread) -> {
              folding.histogramBytes += histogramOf(usage).add(spread.each());
              sums.merge(usage, spread.sum(), Long::sum);
            });
    add(more.count(), more.firstNs(), more.lastNs());
  }

  /** What the sink has taken is not told again after a fault. */
  void drain(String range, EventSink sink) {
    if (count > 0) {
      Map<Usage, Spread> usage = new EnumMap<>(Usage.class);
      sums.forEach(
          (kind, sum) -> usage.put(kind, new Spread(sum, histogramOf(kind).toDistribution())));
      sink.accept(new InstanceTotals(range, firstNs, lastNs, usage));
      count = 0;
    }
    for (; !slowest.isEmpty(); slowest.remove(0)) {
      sink.accept(slowest.get(0).in(range));
    }
  }

  private Histogram histogramOf(Usage usage) {
    return each.computeIfAbsent(usage, unused -> folding.newHistogram());
  }

  private void add(long instances, long fromNs, long toNs) {
    count += instances;
    firstNs = Math.min(firstNs, fromNs);
    lastNs = Math.max(lastNs, toNs);
  }
}
