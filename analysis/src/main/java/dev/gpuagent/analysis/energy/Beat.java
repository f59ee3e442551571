package dev.gpuagent.analysis.energy;

import java.util.Arrays;
import java.util.stream.IntStream;

/** When a sensor ticked: ways to take the jitter out of the times at which it was read. */
enum Beat {
  /** At the times that the readings carry. */
  STAMPED,
  /** Evenly, but for a slow wander. */
  STEADY,
  /** With one period throughout. */
  RIGID;

  private static final int NEIGHBOURS = 20;

  /** The usual time between readings, of which there must be two. */
  static long periodNs(long[] timesNs) {
    return (long)
        central(
            IntStream.range(1, timesNs.length)
                .mapToDouble(i -> (double) (timesNs[i] - timesNs[i - 1]))
                .toArray());
  }

  /** Moves each time onto the beat of its neighbours. Times that keep no beat come back as is. */
  long[] even(long[] timesNs) {
    int count = timesNs.length;
    if (this == STAMPED || count < NEIGHBOURS / 2) {
      return timesNs;
    }
    int neighbours = this == RIGID ? count : NEIGHBOURS;
    double roughNs = (double) periodNs(timesNs);
    double[] beats = new double[count];
    for (int i = 1; i < count; i++) {
      double elapsed = (double) (timesNs[i] - timesNs[i - 1]) / roughNs;
      beats[i] = beats[i - 1] + Math.max(1, Math.rint(elapsed));
    }
    int stride = Math.min(count / 2, 2 * neighbours);
    double[] slopes = new double[count - stride];
    Arrays.setAll(
        slopes, i -> (double) (timesNs[i + stride] - timesNs[i]) / (beats[i + stride] - beats[i]));
    double periodNs = central(slopes);
    double[] phases = new double[count];
    Arrays.setAll(phases, i -> (double) (timesNs[i] - timesNs[0]) - beats[i] * periodNs);
    long[] steadyNs = new long[count];
    double phase = 0;
    for (int i = 0; i < count; i++) {
      if (i == 0 || neighbours < count) {
        int end = Math.min(count, i + neighbours + 1);
        phase = central(Arrays.copyOfRange(phases, Math.max(0, i - neighbours), end));
      }
      steadyNs[i] = timesNs[0] + Math.round(beats[i] * periodNs + phase);
      if (i > 0 && steadyNs[i] <= steadyNs[i - 1]) {
        return timesNs;
      }
    }
    return steadyNs;
  }

  /** The mean of the middle half, which a stalled reading does not move. Sorts the values. */
  private static double central(double[] values) {
    Arrays.sort(values);
    int quarter = values.length / 4;
    return Arrays.stream(values, quarter, values.length - quarter).average().orElse(0);
  }
}
