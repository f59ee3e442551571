package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.Quantity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Collects the gaps in the readings, and the reasons not to take them at their word. */
final class SensorDoubts {
  /** Power lags and sees part of the time only, so over less than this it proves nothing. */
  private static final double SHORTEST_COMPARISON_SECONDS = 3;

  private static final double TOLERANCE = 0.1;

  /** Two sources that are read together may still be dated this far apart. */
  private static final long SHORTEST_GAP_NS = 10_000_000;

  /** The first source used; empty until there is one. */
  String source = "";

  /** Why there were no readings, the last time that there were none. */
  @Nullable String failure;

  /** The time within the readings that is not measured. */
  long gapNs;

  private long measuredUntilNs = Long.MAX_VALUE;
  private double counterJoules;
  private double powerJoules;
  private double widestMissJoules;
  private double comparedSeconds;
  private boolean jumped;
  private boolean contended;

  /** A failure before the first reading is the start of a gap. */
  void failed(String reason, long timeNs) {
    failure = reason;
    if (source.isEmpty()) {
      measuredUntilNs = Math.min(measuredUntilNs, timeNs);
    }
  }

  /** Nothing is measured from the last tick until that time. */
  void gapUntil(long timeNs) {
    gapNs += timeNs > measuredUntilNs ? timeNs - measuredUntilNs : 0;
    measuredUntilNs = timeNs;
  }

  /** Takes one epoch as each source tells it, the one that will be used first. */
  void compare(List<Ticks> sources) {
    Ticks used = sources.get(0);
    if (source.isEmpty()) {
      source =
          switch (used.source) {
            case ENERGY -> "energy counter";
            case INSTANT_POWER -> "instant power";
            default -> "average power";
          };
      measuredUntilNs = Math.min(measuredUntilNs, used.readNs[0]);
    }
    gapUntil(used.startNs());
    gapNs += used.endNs() - used.startNs() - used.measuredNs();
    measuredUntilNs = used.endNs();
    jumped |= used.jumped;
    contended |= !used.contended.isEmpty();
    if (used.source == Quantity.ENERGY && sources.size() > 1) {
      double counterWatts = used.meanWatts();
      List<Double> nearestFirst =
          sources.stream()
              .skip(1)
              .map(Ticks::meanWatts)
              .sorted(Comparator.comparingDouble(watts -> Math.abs(watts - counterWatts)))
              .toList();
      double seconds = (double) used.measuredNs() / 1e9;
      comparedSeconds += seconds;
      counterJoules += counterWatts * seconds;
      powerJoules += nearestFirst.get(0) * seconds;
      widestMissJoules +=
          Math.abs(nearestFirst.get(nearestFirst.size() - 1) - counterWatts) * seconds;
    }
  }

  /** By what part of itself the counter may be off; 0 if either kind of power agrees with it. */
  double disagreement() {
    double part = Math.abs(powerJoules / counterJoules - 1);
    return comparedSeconds >= SHORTEST_COMPARISON_SECONDS && part > TOLERANCE
        ? widestMissJoules / counterJoules
        : 0;
  }

  List<String> notes(long allGapsNs) {
    List<String> notes = new ArrayList<>();
    if (contended) {
      notes.add("other processes used the device, and their energy cannot be told apart for sure");
    }
    if (allGapsNs >= SHORTEST_GAP_NS) {
      notes.add(
          String.format(
              Locale.ROOT,
              "the sensor left gaps, whose energy is not measured: %.2f s in all",
              (double) allGapsNs / 1e9));
      if (failure != null) {
        notes.add("for a time there were no readings: " + failure);
      }
    }
    if (jumped) {
      notes.add("the energy counter was reset or jumped");
    }
    if (disagreement() > 0) {
      notes.add(
          String.format(
              Locale.ROOT,
              "the energy counter (%.0f J) disagrees with the power readings (%.0f J)",
              counterJoules,
              powerJoules));
    }
    return notes;
  }
}
