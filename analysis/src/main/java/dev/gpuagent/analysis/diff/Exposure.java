package dev.gpuagent.analysis.diff;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.analysis.Durations;
import dev.gpuagent.analysis.RangeRows;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Timing;

/**
 * How much of the host's load shows in a row's times.
 *
 * @param onHost whether any of its operations may have waited for a core
 * @param sway by what factor even the fastest of them may differ between equal runs
 */
record Exposure(boolean onHost, double sway) {
  static final Exposure NONE = new Exposure(false, 1);

  /** A copy to or from a GPU may go through the host's memory. */
  private static final double COPY_SWAY = 1.5;

  /** For a while, a kernel on a CPU may get only half of the cores, or half of each. */
  private static final double CORES_SWAY = 2.2;

  private static final double A_WHILE_NS = 500e6;
  private static final long TIME_SLICE_NS = 2_000_000;

  static Exposure of(SiteRow row) {
    OperationKind kind = row.label().kind();
    if (row.ranOnCpu()) {
      // A copy or a fill there takes as long as caches and page faults make it.
      return new Exposure(
          true, kind == OperationKind.KERNEL ? swayOnCpu(row) : Double.POSITIVE_INFINITY);
    } else if (kind == OperationKind.COPY) {
      return new Exposure(true, COPY_SWAY);
    }
    return new Exposure(row.timing() != Timing.DEVICE, 1);
  }

  Exposure or(Exposure other) {
    return new Exposure(onHost || other.onHost, Math.max(sway, other.sway));
  }

  /** Only noise in the later run looks like growth, but both runs' times must be read alike. */
  Exposure beside(SiteRow earlier) {
    return new Exposure(onHost || of(earlier).onHost, sway);
  }

  /**
   * On a busy host, a launch that outlasts a time slice or needs all cores is never undisturbed.
   * The spread of such launches tells how busy it was.
   */
  private static double swayOnCpu(SiteRow row) {
    Durations times = row.durations();
    double fastestNs = (double) Math.max(1, requireNonNullElse(times.percentile(0), 0L));
    double spread = Math.max(1, (double) requireNonNullElse(times.percentile(90), 0L) / fastestNs);
    // The longer the line ran, the surer it is to have had the cores for a moment.
    double brevity = Math.min(1, A_WHILE_NS / (double) RangeRows.lengthNs(row));
    double sway = 1 + (CORES_SWAY - 1) * brevity * brevity;
    return Math.max(
        RangeRows.hasSeveralGroups(row) ? sway * spread : sway,
        fastestNs < TIME_SLICE_NS ? 1 : spread * spread);
  }
}
