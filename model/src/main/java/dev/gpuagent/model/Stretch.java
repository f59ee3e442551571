package dev.gpuagent.model;

/** A time in which a device worked for {@code busyNs}. Operations that overlap each count. */
public record Stretch(long startNs, long endNs, long busyNs) {
  /**
   * The energy fit sees time in bins of 2 to this power nanoseconds. Operations that lie within one
   * bin can share a stretch, and the fit gives the same result.
   */
  public static final int BIN_SHIFT = 21;

  /** One without a pause. */
  public static Stretch solid(long startNs, long endNs) {
    return new Stretch(startNs, endNs, endNs - startNs);
  }

  public boolean isSolid() {
    return busyNs == endNs - startNs;
  }

  /** The busy nanoseconds in each of its own. */
  public double density() {
    return endNs > startNs ? (double) busyNs / (double) (endNs - startNs) : 0;
  }

  public Stretch shifted(long shiftNs) {
    return new Stretch(startNs + shiftNs, endNs + shiftNs, busyNs);
  }

  /** The part between two times, as if the work were spread evenly. It may be empty. */
  public Stretch between(long fromNs, long toNs) {
    if (startNs >= fromNs && endNs <= toNs) {
      return this;
    }
    long firstNs = Math.max(startNs, fromNs);
    long lastNs = Math.max(firstNs, Math.min(endNs, toNs));
    return new Stretch(firstNs, lastNs, Math.round(density() * (double) (lastNs - firstNs)));
  }
}
