package dev.gpuagent.analysis.diff;

import dev.gpuagent.model.SizeTotals;
import java.util.List;

/**
 * Operations of one line, range and run that count as alike.
 *
 * @param size their mean size
 * @param mixed whether they have many sizes, so that their mean may be chance
 */
record Batch(Times times, long gpuNs, double size, boolean mixed, Exposure exposure) {
  static Batch of(List<SizeTotals> sizes, Exposure exposure) {
    Times times = Times.of(sizes);
    return new Batch(
        times,
        sizes.stream().mapToLong(SizeTotals::gpuNs).sum(),
        sizes.stream().mapToDouble(SizeTotals::sumOfSizes).sum() / (double) times.count,
        sizes.stream().anyMatch(each -> each.size() == SizeTotals.MIXED),
        exposure);
  }

  long count() {
    return times.count;
  }

  /** What one takes if nothing is in its way. On a GPU that is the mean without a few stalls. */
  double usualNs() {
    long stalls = count() < 3 ? 0 : (long) Math.ceil(Math.sqrt((double) count()) / 2);
    return exposure.onHost() ? times.percentile(10) : times.trimmedMean(0, stalls).ns();
  }
}
