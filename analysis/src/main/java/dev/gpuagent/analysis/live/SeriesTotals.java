package dev.gpuagent.analysis.live;

import dev.gpuagent.analysis.energy.EnergyAttribution;
import dev.gpuagent.analysis.energy.EnergyShare;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.Stretch;
import org.jspecify.annotations.Nullable;

/**
 * The counters of one series. The fit settles its joules up to a minute late. Until then they count
 * at the least that the work can have drawn, so that settling only adds to them.
 */
final class SeriesTotals {
  /** The part of a guess that is counted, however wide or narrow its error. */
  private static final double LEAST_PART = 0.5;

  private static final double MOST_PART = 0.9;

  final Snapshot.Series series;

  /** What the energy fit gives one power to. */
  final String load;

  private long count;
  private long gpuNs;
  private long bytes;

  /** The busy time that the readings will cover. */
  private double sensedSeconds;

  private double settledSeconds;
  private @Nullable Double settledJoules;
  private @Nullable Double watts;
  private double leastWatts;
  private double shownJoules;

  SeriesTotals(Snapshot.Series series) {
    this.series = series;
    load = EnergyAttribution.load(series.kind(), series.name());
  }

  void add(OperationTotals more, long sensedFromNs) {
    count += more.count();
    bytes += more.bytes();
    for (Stretch stretch : more.busy()) {
      gpuNs += stretch.busyNs();
      sensedSeconds += stretch.startNs() >= sensedFromNs ? (double) stretch.busyNs() / 1e9 : 0;
    }
  }

  void guess(EnergyShare share, double seconds) {
    double guessed = share.joules() / seconds;
    watts = guessed;
    leastWatts =
        Math.max(
            LEAST_PART * guessed,
            Math.min(MOST_PART * guessed, guessed - share.errorJoules() / seconds));
  }

  /** Precedes a new round of {@link #settle}. */
  void unsettle() {
    settledSeconds = 0;
    settledJoules = null;
  }

  void settle(double joules, double seconds) {
    settledJoules = settledJoules == null ? joules : settledJoules + joules;
    settledSeconds += seconds;
  }

  /** No more will be settled. */
  void stopGuessing() {
    leastWatts = 0;
  }

  Snapshot.Row row(boolean sensed) {
    double pending = leastWatts * Math.max(0, sensedSeconds - settledSeconds);
    shownJoules = Math.max(shownJoules, pending + (settledJoules == null ? 0 : settledJoules));
    boolean known = sensed && (watts != null || settledJoules != null);
    return new Snapshot.Row(
        series, count, gpuNs, bytes, known ? shownJoules : null, sensed ? watts : null);
  }
}
