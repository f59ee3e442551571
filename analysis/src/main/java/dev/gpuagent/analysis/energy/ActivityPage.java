package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.Stretch;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * When each of some keys ran during about four seconds: a lane of bins for each, which hold busy
 * nanoseconds.
 */
final class ActivityPage {
  static final int SHIFT = 32;

  /** Wider bins would blur too much of a tick. */
  private static final int WIDEST_BIN_SHIFT = 24;

  private static final int LANE_OVERHEAD_BYTES = 80;
  static final int LEAST_LANE_BYTES = laneBytes(WIDEST_BIN_SHIFT);

  final long startNs;
  final Map<KeyEnergy, float[]> lanes = new LinkedHashMap<>();
  int binShift = Stretch.BIN_SHIFT;

  ActivityPage(long startNs) {
    this.startNs = startNs;
  }

  long endNs() {
    return startNs + (1L << SHIFT);
  }

  int bins() {
    return 1 << (SHIFT - binShift);
  }

  long bytes() {
    return (long) lanes.size() * laneBytes(binShift);
  }

  /** Takes an interval that lies within this page. */
  void add(KeyEnergy key, long fromNs, long toNs, double density) {
    float[] lane = lanes.computeIfAbsent(key, unused -> new float[bins()]);
    for (long ns = fromNs; ns < toNs; ) {
      long nextNs = Math.min(toNs, ((ns >> binShift) + 1) << binShift);
      lane[(int) ((ns - startNs) >> binShift)] += (float) (density * (double) (nextNs - ns));
      ns = nextNs;
    }
  }

  /** A time as a number of bins into the page, or as the nearer end of the page. */
  double position(long timeNs) {
    return (double) (Math.max(startNs, Math.min(endNs(), timeNs)) - startNs) / (1L << binShift);
  }

  /** The nanoseconds that a lane holds between two positions. */
  static double sum(float[] lane, double from, double to) {
    double ns = 0;
    for (int bin = (int) from; bin < to; bin++) {
      ns += lane[bin] * (Math.min(to, bin + 1.0) - Math.max(from, bin));
    }
    return ns;
  }

  boolean canWiden() {
    return binShift < WIDEST_BIN_SHIFT;
  }

  /** Joins the bins in pairs. */
  void widen() {
    binShift++;
    lanes.replaceAll(
        (key, lane) -> {
          float[] wider = new float[bins()];
          for (int bin = 0; bin < lane.length; bin++) {
            wider[bin / 2] += lane[bin];
          }
          return wider;
        });
  }

  void merge(KeyEnergy from, KeyEnergy into) {
    float[] lane = lanes.remove(from);
    float[] joined = lane == null ? null : lanes.putIfAbsent(into, lane);
    if (lane != null && joined != null) {
      for (int bin = 0; bin < lane.length; bin++) {
        joined[bin] += lane[bin];
      }
    }
  }

  private static int laneBytes(int binShift) {
    return (Float.BYTES << (SHIFT - binShift)) + LANE_OVERHEAD_BYTES;
  }
}
