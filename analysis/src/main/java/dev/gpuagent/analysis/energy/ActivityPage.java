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

  /** The nanoseconds that a lane holds between two instants. */
  double sum(float[] lane, long fromNs, long toNs) {
    double from = position(fromNs);
    double to = position(toNs);
    double ns = 0;
    for (int bin = (int) from; bin < to; bin++) {
      boolean whole = bin >= from && bin + 1 <= to;
      ns += whole ? lane[bin] : lane[bin] * (Math.min(to, bin + 1.0) - Math.max(from, bin));
    }
    return ns;
  }

  /** For each bin, the time in which anything ran as a part of the time that all keys ran. */
  float[] heldParts() {
    float[] any = lanes.getOrDefault(ActivityLog.ANY, new float[bins()]);
    float[] parts = new float[any.length];
    lanes.values().stream().filter(lane -> lane != any).forEach(lane -> addTo(parts, lane));
    for (int bin = 0; bin < parts.length; bin++) {
      float takenNs = Math.min(any[bin], (float) (1 << binShift));
      parts[bin] = takenNs < parts[bin] ? takenNs / parts[bin] : 1;
    }
    return parts;
  }

  boolean canWiden() {
    return binShift < WIDEST_BIN_SHIFT;
  }

  /** Joins the bins in pairs. */
  void widen() {
    binShift++;
    lanes.replaceAll((key, lane) -> addTo(new float[bins()], lane));
  }

  void merge(KeyEnergy from, KeyEnergy into) {
    float[] lane = lanes.remove(from);
    if (lane != null) {
      lanes.merge(into, lane, ActivityPage::addTo);
    }
  }

  /** The sums may have wider bins than the lane. */
  private static float[] addTo(float[] sums, float[] lane) {
    int binsInOne = lane.length / sums.length;
    for (int bin = 0; bin < lane.length; bin++) {
      sums[bin / binsInOne] += lane[bin];
    }
    return sums;
  }

  private static int laneBytes(int binShift) {
    return (Float.BYTES << (SHIFT - binShift)) + LANE_OVERHEAD_BYTES;
  }
}
