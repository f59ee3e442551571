package dev.gpuagent.model.totals;

import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.RangeInstance;
import java.util.ArrayList;
import java.util.List;

/** The finished instances of one range: the GPU time of each, and the slowest. */
public final class InstanceSums implements Section.Sums<InstanceSums> {
  public final Histogram times;
  public final List<RangeInstance> slowest = new ArrayList<>(0);
  public long count;
  public long gpuNs;
  private long firstNs = Long.MAX_VALUE;
  private long lastNs = Long.MIN_VALUE;

  InstanceSums(Folding folding) {
    times = folding.newHistogram();
  }

  @Override
  public void add(InstanceSums other) {
    times.add(other.times);
    other.slowest.forEach(instance -> instance.rankIn(slowest));
    add(other.count, other.gpuNs, other.firstNs, other.lastNs);
  }

  @Override
  public long weight() {
    return gpuNs + count;
  }

  void add(long instances, long nanoseconds, long fromNs, long toNs) {
    count += instances;
    gpuNs += nanoseconds;
    firstNs = Math.min(firstNs, fromNs);
    lastNs = Math.max(lastNs, toNs);
  }

  /** What the sink has taken is not told again after a fault. */
  void drain(String range, EventSink sink) {
    if (count > 0) {
      sink.accept(new InstanceTotals(range, firstNs, lastNs, gpuNs, times.toDistribution()));
      count = 0;
    }
    for (; !slowest.isEmpty(); slowest.remove(0)) {
      RangeInstance slow = slowest.get(0);
      sink.accept(new RangeInstance(range, slow.id(), slow.startNs(), slow.endNs(), slow.gpuNs()));
    }
  }
}
