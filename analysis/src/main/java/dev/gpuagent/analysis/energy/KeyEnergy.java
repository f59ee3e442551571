package dev.gpuagent.analysis.energy;

import org.jspecify.annotations.Nullable;

/** What one key has run, and has been given for it so far. */
final class KeyEnergy {
  /** The part of a guess that a live view counts, however wide or narrow its error. */
  private static final double LEAST_PART = 0.5;

  private static final double MOST_PART = 0.9;

  String load;
  double busySeconds;

  /** The part of the busy time that the share is for. */
  double measuredSeconds;

  EnergyShare share = EnergyShare.NONE;

  /** The part of the share that the fit could not tell from another key's. */
  double entangledJoules;

  /** Its share of the parts that were folded. */
  @Nullable EnergyShare stored;

  PowerPrior.@Nullable Known known;

  private @Nullable Double guessedWatts;
  private double leastWatts;
  private double toldJoules;

  KeyEnergy(String load) {
    this.load = load;
  }

  void add(double seconds, EnergyShare more) {
    measuredSeconds += seconds;
    share = share.plus(more);
  }

  void store(EnergyShare more) {
    stored = stored == null ? more : stored.plus(more);
  }

  /** What was learnt of either's power is not the power of both. */
  void absorb(KeyEnergy other) {
    busySeconds += other.busySeconds;
    add(other.measuredSeconds, other.share);
    entangledJoules += other.entangledJoules;
    if (other.stored != null) {
      store(other.stored);
    }
    known = null;
    guessedWatts = guessedWatts == null ? other.guessedWatts : guessedWatts;
    leastWatts = Math.min(leastWatts, other.leastWatts);
    toldJoules += other.toldJoules;
  }

  double unmeasuredSeconds() {
    return Math.max(0, busySeconds - measuredSeconds);
  }

  void guess(double seconds, EnergyShare guess) {
    double watts = guess.joules() / seconds;
    guessedWatts = watts;
    leastWatts =
        Math.max(
            LEAST_PART * watts, Math.min(MOST_PART * watts, watts - guess.errorJoules() / seconds));
  }

  boolean countsWaitingWork() {
    return leastWatts != 0;
  }

  /**
   * Work that waits for its fit counts at the least that it can have drawn, so that the fit only
   * adds to it. Null if nothing is known.
   */
  @Nullable EnergyGain takeGain(double fittedJoules, double waitingSeconds) {
    double gain = Math.max(0, fittedJoules + leastWatts * waitingSeconds - toldJoules);
    toldJoules += gain;
    return guessedWatts == null && measuredSeconds == 0 ? null : new EnergyGain(gain, guessedWatts);
  }
}
