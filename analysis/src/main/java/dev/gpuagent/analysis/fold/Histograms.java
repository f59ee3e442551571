package dev.gpuagent.analysis.fold;

import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Histogram;
import java.util.ArrayList;
import java.util.List;

/** Histograms that share a limit in bytes, and all get coarser to keep to it. */
final class Histograms {
  private static final int FEWEST_BITS = 1;

  private final List<Histogram> all = new ArrayList<>();
  private final long maxBytes;
  private long bytes;
  private int bits = Distribution.BITS;

  Histograms(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  Histogram create() {
    Histogram histogram = new Histogram();
    all.add(histogram);
    return histogram;
  }

  void add(Histogram histogram, long nanoseconds) {
    grow(histogram.add(nanoseconds, bits));
  }

  void add(Histogram histogram, Distribution times) {
    grow(histogram.add(times, bits));
  }

  private void grow(int moreBytes) {
    bytes += moreBytes;
    while (bytes > maxBytes && bits > FEWEST_BITS) {
      bits--;
      bytes = all.stream().mapToLong(histogram -> histogram.coarsen(bits)).sum();
    }
  }
}
