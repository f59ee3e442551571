package dev.gpuagent.analysis;

import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimeBins;
import org.jspecify.annotations.Nullable;

/** A device's power over time, for charts: from the counter if there is one, else as read. */
final class PowerCurve {
  static final int BINS = 1024;

  final TimeBins joules;
  final TimeBins coveredNs;
  private @Nullable SensorSample previous;
  private double limitWatts;

  PowerCurve(long originNs) {
    joules = new TimeBins(originNs, BINS);
    coveredNs = new TimeBins(originNs, BINS);
  }

  void add(SensorSample sample) {
    if (sample.quantity() == Quantity.POWER_LIMIT && sample.value() > limitWatts) {
      limitWatts = sample.value();
    }

    // The three quantities of power are declared best first.
    Quantity best = previous == null ? Quantity.AVERAGE_POWER : previous.quantity();
    if (sample.quantity().compareTo(best) > 0) {
      return;
    }
    if (previous != null
        && previous.quantity() == sample.quantity()
        && sample.timeNs() > previous.timeNs()) {
      double perNs =
          sample.quantity() == Quantity.ENERGY
              ? (sample.value() - previous.value()) / (double) (sample.timeNs() - previous.timeNs())
              : sample.value() / 1e9;
      if (perNs >= 0 && Double.isFinite(perNs)) {
        joules.spread(previous.timeNs(), sample.timeNs(), perNs);
        coveredNs.spread(previous.timeNs(), sample.timeNs(), 1);
      }
    }
    previous = sample;
  }

  void add(StoredEnergy stored) {
    for (Stretch drawn : stored.drawn()) {
      joules.spread(drawn.startNs(), drawn.endNs(), drawn.density() / StoredEnergy.MICROJOULES);
      coveredNs.spread(drawn.startNs(), drawn.endNs(), 1);
    }
  }

  /** The highest that was set; infinite if it is not known. */
  double limitWatts() {
    return limitWatts > 0 ? limitWatts : Double.POSITIVE_INFINITY;
  }

  /** A reading that is dated a little early would pass the limit. */
  @Nullable Double watts(int bin) {
    return coveredNs.sum(bin) > 0
        ? Math.min(limitWatts(), 1e9 * joules.sum(bin) / coveredNs.sum(bin))
        : null;
  }

  long latestNs(long atLeastNs) {
    return previous == null ? atLeastNs : Math.max(atLeastNs, previous.timeNs());
  }
}
