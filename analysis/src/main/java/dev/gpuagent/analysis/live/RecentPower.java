package dev.gpuagent.analysis.live;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.analysis.energy.EnergyShare;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.Stretch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Guesses what each series draws, by a fit to one device's last few seconds alone. */
final class RecentPower {
  private static final long WINDOW_NS = 12_000_000_000L;
  private static final int MAX_STRETCHES = 32_768;

  /** The work of the latest readings may not have been reported yet. */
  private static final long LATE_NS = 500_000_000;

  @Nullable SensorInfo info;

  private final Deque<Batch> batches = new ArrayDeque<>();
  private final Deque<SensorSample> samples = new ArrayDeque<>();
  private int stretches;

  /** All work since then is kept. */
  private long wholeFromNs = Long.MIN_VALUE;

  /** Without a series, it is time in which the device did any work. */
  private record Batch(long arrivalNs, @Nullable SeriesTotals series, List<Stretch> busy) {}

  void add(@Nullable SeriesTotals series, List<Stretch> busy, long nowNs) {
    batches.add(new Batch(nowNs, series, busy));
    stretches += busy.size();
    while (stretches > MAX_STRETCHES) {
      forgetBefore(batches.element().arrivalNs + 1);
    }
  }

  void add(SensorSample sample) {
    samples.add(sample);
  }

  /** Work comes after it ran, so what came before a time tells nothing of the time after it. */
  void forgetBefore(long timeNs) {
    wholeFromNs = Math.max(wholeFromNs, timeNs);
    while (!batches.isEmpty() && batches.element().arrivalNs < timeNs) {
      stretches -= batches.remove().busy.size();
    }
    while (!samples.isEmpty() && samples.element().timeNs() < timeNs) {
      samples.remove();
    }
  }

  void age(long nowNs) {
    forgetBefore(nowNs - WINDOW_NS);
  }

  /** False if there was nothing to fit. */
  boolean fit(long nowNs) {
    List<SensorSample> usable =
        samples.stream()
            .filter(sample -> sample.timeNs() >= wholeFromNs && sample.timeNs() < nowNs - LATE_NS)
            .toList();
    if (usable.isEmpty() || batches.isEmpty() || info == null) {
      return false;
    }
    long fromNs = usable.get(0).timeNs();
    long toNs = usable.get(usable.size() - 1).timeNs();
    EnergyAttribution<SeriesTotals> fit = new EnergyAttribution<>(16 << 20, series -> series.load);
    fit.sensor(info);
    for (Batch batch : batches) {
      for (Stretch whole : batch.busy) {
        long startNs = Math.max(fromNs, whole.startNs());
        long endNs = Math.min(toNs, whole.endNs());
        Stretch inside =
            new Stretch(startNs, endNs, Math.round(whole.density() * (double) (endNs - startNs)));
        if (batch.series == null) {
          fit.busy(inside);
        } else {
          fit.work(batch.series, inside);
        }
      }
    }
    usable.forEach(fit::sample);
    Map<SeriesTotals, EnergyShare> shares = fit.finish().shares();
    if (!shares.isEmpty()) {
      fit.settled(
          (series, joules, seconds) -> series.guess(requireNonNull(shares.get(series)), seconds));
    }
    return !shares.isEmpty();
  }
}
