package dev.gpuagent.model.totals;

import dev.gpuagent.model.EventSink;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.Usage;
import java.util.ArrayList;
import java.util.List;

/** The finished instances of one range: what each has used, and the slowest. */
public final class InstanceSums implements Section.Sums<InstanceSums> {
  public final UsageSums usage;
  public final List<RangeInstance> slowest = new ArrayList<>(0);
  public long count;

  private final Folding folding;
  private long firstNs = Long.MAX_VALUE;
  private long lastNs = Long.MIN_VALUE;

  InstanceSums(Folding folding) {
    this.folding = folding;
    usage = new UsageSums(folding::newHistogram);
  }

  @Override
  public void add(InstanceSums other) {
    usage.add(other.usage);
    other.slowest.forEach(instance -> instance.rankIn(slowest));
    add(other.count, other.firstNs, other.lastNs);
  }

  @Override
  public long weight() {
    return usage.sum(Usage.GPU) + count;
  }

  void add(InstanceTotals more) {
    folding.histogramBytes += usage.add(more);
    add(more.count(), more.firstNs(), more.lastNs());
  }

  /** What the sink has taken is not told again after a fault. */
  void drain(String range, EventSink sink) {
    if (count > 0) {
      sink.accept(new InstanceTotals(range, firstNs, lastNs, usage.spreads()));
      count = 0;
    }
    for (; !slowest.isEmpty(); slowest.remove(0)) {
      sink.accept(slowest.get(0).in(range));
    }
  }

  private void add(long instances, long fromNs, long toNs) {
    count += instances;
    firstNs = Math.min(firstNs, fromNs);
    lastNs = Math.max(lastNs, toNs);
  }
}
