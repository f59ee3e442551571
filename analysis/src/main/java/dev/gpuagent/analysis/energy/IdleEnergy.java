package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.Stretch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The energy that no operation was given, and when it was drawn. An operation that is reported
 * after its time was shared out, such as a kernel that ran for minutes, takes its energy from here.
 */
final class IdleEnergy {
  private static final int SLICE_BYTES = 64;
  private static final int FEWEST_SLICES = 64;
  private static final int MOST_SLICES = 4096;

  /** Even a slice that an operation fills may have been shared with another one. */
  private static final double LEAST_ERROR = 0.05;

  private record Slice(
      long startNs, long endNs, double freeSeconds, double idleJoules, double otherJoules) {
    Slice plus(Slice next) {
      return new Slice(
          startNs,
          next.endNs,
          freeSeconds + next.freeSeconds,
          idleJoules + next.idleJoules,
          otherJoules + next.otherJoules);
    }

    Slice times(double part) {
      return new Slice(startNs, endNs, part * freeSeconds, part * idleJoules, part * otherJoules);
    }
  }

  private final List<Slice> slices = new ArrayList<>();
  private final long maxSlices;

  IdleEnergy(long maxBytes) {
    maxSlices = Math.max(FEWEST_SLICES, Math.min(MOST_SLICES, maxBytes / SLICE_BYTES));
  }

  void add(long startNs, long endNs, double freeSeconds, double idleJoules, double otherJoules) {
    slices.add(new Slice(startNs, endNs, freeSeconds, idleJoules, otherJoules));
    if (slices.size() >= maxSlices) {
      // The older half is joined in pairs, since late operations are mostly recent.
      int pairs = slices.size() / 4;
      for (int i = 0; i < pairs; i++) {
        slices.set(i, slices.get(2 * i).plus(slices.get(2 * i + 1)));
      }
      slices.subList(pairs, 2 * pairs).clear();
    }
  }

  double idleJoules() {
    return slices.stream().mapToDouble(Slice::idleJoules).sum();
  }

  double otherJoules() {
    return slices.stream().mapToDouble(Slice::otherJoules).sum();
  }

  /**
   * Gives an operation the mean power of the free time around it. Returns the seconds found.
   *
   * @param busyWatts about what work draws, which bounds the error
   */
  double giveTo(KeyEnergy key, Stretch work, double busyWatts) {
    int place =
        Collections.binarySearch(
            slices, new Slice(0, work.startNs(), 0, 0, 0), Comparator.comparingLong(Slice::endNs));
    double found = 0;
    for (int i = Math.max(place, -place - 1);
        i < slices.size() && slices.get(i).startNs < work.endNs();
        i++) {
      Slice slice = slices.get(i);
      long insideNs = Math.min(work.endNs(), slice.endNs) - Math.max(work.startNs(), slice.startNs);
      double seconds = Math.min(slice.freeSeconds, work.density() * (double) insideNs / 1e9);
      if (seconds > 0) {
        double part = seconds / slice.freeSeconds;
        double joules = part * (slice.idleJoules + slice.otherJoules);
        double doubt = (1 - part) * Math.max(joules, 2 * busyWatts * seconds - joules);
        key.add(seconds, new EnergyShare(joules, doubt + LEAST_ERROR * joules));
        slices.set(i, slice.times(1 - part));
        found += seconds;
      }
    }
    return found;
  }
}
