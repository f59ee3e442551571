package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.EnergyStep;
import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimeBins;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one device's readings say without a fit: its joules so far, its power over time, and the
 * latest values.
 */
public final class DevicePower {
  public static final int BINS = 1024;

  private static final long WATTS_OVER_NS = 500_000_000;

  private final PowerIntegrator integrator = new PowerIntegrator();
  private final Map<Quantity, Double> latest = new EnumMap<>(Quantity.class);
  private final TimeBins binJoules;
  private final TimeBins binNs;
  private double joules;
  private double recentJoules;
  private long recentNs;
  private @Nullable Double watts;
  private double limitWatts;
  private long lastNs = Long.MIN_VALUE;

  public DevicePower(long originNs) {
    binJoules = new TimeBins(originNs, BINS);
    binNs = new TimeBins(originNs, BINS);
  }

  public void add(SensorSample sample) {
    latest.put(sample.quantity(), sample.value());
    if (sample.quantity() == Quantity.POWER_LIMIT && sample.value() > limitWatts) {
      limitWatts = sample.value();
    }
    EnergyStep step = integrator.add(sample.quantity(), sample.timeNs(), sample.value());
    if (step == null) {
      return;
    }
    chart(step.startNs(), step.endNs(), step.watts());
    lastNs = step.endNs();
    joules += step.joules();
    recentJoules += step.joules();
    recentNs += step.lengthNs();
    if (recentNs >= WATTS_OVER_NS) {
      watts = recentJoules * 1e9 / (double) recentNs;
      recentJoules = 0;
      recentNs = 0;
    }
  }

  /** A sensor that fails keeps its joules, but has no latest values. */
  public void add(SensorInfo info) {
    if (info.absentBecause() != null) {
      latest.clear();
      watts = null;
    }
  }

  /**
   * This counts for the power over time only, as processes that share a device each stored all of
   * its joules.
   */
  public void add(StoredEnergy stored) {
    for (Stretch drawn : stored.drawn()) {
      chart(drawn.startNs(), drawn.endNs(), drawn.density() * 1e9 / StoredEnergy.MICROJOULES);
    }
  }

  /** The fit's total is the same, but where it fills in what a sensor does not see. */
  public @Nullable Double joules() {
    return joules > 0 ? joules : null;
  }

  public @Nullable Double watts() {
    return watts;
  }

  /** The mean in one of the bins. A reading that is dated a little early would pass the limit. */
  public @Nullable Double watts(int bin) {
    return binNs.sum(bin) > 0
        ? Math.min(limitWatts(), binJoules.sum(bin) * 1e9 / binNs.sum(bin))
        : null;
  }

  public @Nullable Double latest(Quantity quantity) {
    return latest.get(quantity);
  }

  /** The highest that was set; infinite if it is not known. */
  public double limitWatts() {
    return limitWatts > 0 ? limitWatts : Double.POSITIVE_INFINITY;
  }

  public long latestNs(long atLeastNs) {
    return Math.max(atLeastNs, lastNs);
  }

  /** Widens the bins to reach that time, as {@link TimeBins#cover} does. */
  public void cover(long timeNs) {
    binJoules.cover(timeNs);
    binNs.cover(timeNs);
  }

  private void chart(long startNs, long endNs, double meanWatts) {
    binJoules.spread(startNs, endNs, meanWatts / 1e9);
    binNs.spread(startNs, endNs, 1);
  }
}
