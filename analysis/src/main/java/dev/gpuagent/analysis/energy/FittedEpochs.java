package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.EnergyStep;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fits one epoch after another and gives the keys their shares, keeping what the next can learn
 * from.
 */
final class FittedEpochs {
  /** How far a power may move from one epoch to the next, as a part of itself. */
  private static final double DRIFT = 0.05;

  /** A power less sure than this, as a part of the scale, is mostly the prior over again. */
  private static final double WORTH_REMEMBERING = 0.15;

  private static final int FEW_TICKS = 20;
  private static final int NAMED_LOADS = 5;
  private static final double NOTABLE_PART = 0.01;

  final IdleEnergy idle;
  double totalJoules;
  long measuredNs;
  long untilNs = Long.MIN_VALUE;

  /** The highest that the board was set to; 0 if it is not known. */
  double limitWatts;

  private final ActivityLog log;
  private final Ties ties;

  /** Holds what is known of the idle power. */
  private final KeyEnergy resting = new KeyEnergy("idle");

  /** About what work draws at most. */
  private double busyWatts;

  private long tickCount;
  private boolean partTimeCounter;
  private double lateSeconds;
  private long lagNs;
  private long lastReadingNs = Long.MIN_VALUE;

  /** It takes {@code maxBytes} beside the log. */
  FittedEpochs(ActivityLog log, long maxBytes) {
    this.log = log;
    idle = new IdleEnergy(maxBytes / 2);
    ties = new Ties(maxBytes / 2);
  }

  /** Tells {@code drawn} each tick's microjoules, on the sensor's clock. */
  void add(Ticks ticks, List<Long> windowsNs, Consumer<Stretch> drawn) {
    Epoch epoch = new Epoch(ticks, windowsNs, log, untilNs, ticks.startNs() == lastReadingNs);
    Fit fit = new Fit(epoch);
    Hypothesis hypothesis = fit.best.hypothesis();
    Map<Integer, EnergyShare.Tie> tied = ties.find(epoch, fit.errors, fit.columnErrors);
    for (int column = 0; column < epoch.idle; column++) {
      EnergyShare.Tie tie = tied.get(column);
      boolean entangled = fit.errors.entangled(column, fit.columnErrors[column]);
      fit.divide(
          column,
          (key, seconds, share) -> {
            key.add(seconds, tie == null ? share : tie.join(share.joules(), share.errorJoules()));
            key.entangledJoules += entangled ? share.joules() : 0;
          });
    }
    for (int tick = 0; tick < ticks.size(); tick++) {
      double[] joules = fit.sharing.joules[tick];
      double freeSeconds = fit.sharing.heldSeconds(tick)[epoch.idle];
      idle.add(
          epoch.startNs(hypothesis, tick),
          epoch.endNs(hypothesis, tick),
          freeSeconds,
          joules[epoch.idle],
          joules[epoch.others]);
      EnergyStep read = ticks.stamped.get(tick);
      long microjoules = Math.round(Arrays.stream(joules).sum() * StoredEnergy.MICROJOULES);
      drawn.accept(new Stretch(read.startNs(), read.endNs(), Math.max(0, microjoules)));
    }
    if (epoch.idle > 0) {
      fit.singles.forEach((term, key) -> key.known = fit.known(term));
    }
    totalJoules += Arrays.stream(fit.sharing.totals).sum();
    measuredNs += ticks.measuredNs();
    tickCount += ticks.size();
    untilNs = epoch.endNs(hypothesis, ticks.size() - 1);
    busyWatts = Math.max(busyWatts, fit.prior.scale);
    partTimeCounter |= ticks.source == Quantity.ENERGY && hypothesis.windowNs() > 0;
    lagNs = Math.max(Epoch.MIN_LAG_NS, Math.min(Epoch.MAX_LAG_NS, hypothesis.lagNs()));
    lastReadingNs = ticks.endNs();
    log.sharedOutUntil(untilNs);
  }

  /** Fits readings whose epoch is not due, only to tell the keys about what they draw. */
  void guess(Ticks ticks, List<Long> windowsNs) {
    Fit fit = new Fit(new Epoch(ticks, windowsNs, log, untilNs, false));
    for (int column = 0; column < fit.epoch.idle; column++) {
      fit.divide(column, KeyEnergy::guess);
    }
  }

  /** How long each key ran within the ticks, gaps between them left out. */
  Map<KeyEnergy, Double> secondsWithin(
      int ticks, IntToLongFunction startNs, IntToLongFunction endNs) {
    Map<KeyEnergy, Double> seconds = new HashMap<>();
    for (int first = 0, tick = 0; tick < ticks; tick++) {
      if (tick + 1 == ticks || startNs.applyAsLong(tick + 1) != endNs.applyAsLong(tick)) {
        log.addBusySeconds(
            Math.max(untilNs, startNs.applyAsLong(first)), endNs.applyAsLong(tick), seconds);
        first = tick + 1;
      }
    }
    return seconds;
  }

  /** Work that comes after its time was shared out takes its joules from idle. */
  void giveIfLate(KeyEnergy key, Stretch work) {
    lateSeconds += work.startNs() < untilNs ? idle.giveTo(key, work, busyWatts) : 0;
  }

  boolean isEmpty() {
    return tickCount == 0;
  }

  /**
   * No work draws more than the board's limit. What the fit gave it beyond that was drawn in
   * pauses.
   */
  double withinLimit(KeyEnergy energy) {
    double joules = energy.share.joules();
    return limitWatts > 0 ? Math.min(joules, limitWatts * energy.measuredSeconds) : joules;
  }

  /** The doubt is the part of the joules that is unsure for reasons beside the fit. */
  EnergyShare shareOf(KeyEnergy energy, double doubt) {
    EnergyShare fit = energy.share;
    double joules = withinLimit(energy);
    double excess = fit.joules() - joules;
    double most = Math.max(fit.joules(), totalJoules - fit.joules());
    double watts = Math.max(busyWatts, fit.joules() / energy.measuredSeconds);
    // One misdated reading can make up all the joules of work that is shorter than a tick.
    boolean brief = energy.measuredSeconds * 1e9 * (double) tickCount < (double) measuredNs;
    double besideFit = doubt * fit.joules() + energy.unmeasuredSeconds() * watts;
    double error =
        Math.max(
            excess,
            Math.max(brief ? fit.joules() : 0, Math.min(most, fit.addedErrorJoules())) + besideFit);
    return fit.tiedErrors().isEmpty()
        ? new EnergyShare(joules, error)
        : new EnergyShare(
            joules, error, fit.looseErrorJoules() + besideFit + excess, fit.tiedErrors());
  }

  List<String> notes(Collection<KeyEnergy> keys, double missingPart, boolean wholeRun) {
    List<String> notes = new ArrayList<>();
    note(
        notes,
        missingPart,
        "of the operations have no times: their energy is in other sites or in idle");
    double notableJoules =
        NOTABLE_PART * keys.stream().mapToDouble(key -> key.share.joules()).sum();
    List<String> entangled =
        keys.stream()
            .filter(key -> key.entangledJoules > Math.max(notableJoules, key.share.joules() / 2))
            .sorted(Comparator.comparingDouble(key -> -key.share.joules()))
            .map(key -> key.load)
            .distinct()
            .limit(NAMED_LOADS)
            .toList();
    if (wholeRun && tickCount < FEW_TICKS) {
      notes.add("the run is too short to tell loads apart well: " + tickCount + " sensor ticks");
    } else if (!entangled.isEmpty()) {
      notes.add(
          "work that keeps a nearly fixed ratio to other work or to its pauses is shared out mostly"
              + " by time, with a wide error: "
              + String.join(", ", entangled));
    }
    if (partTimeCounter) {
      notes.add("the energy counter sees part of each tick only; the fit fills in the rest");
    }
    double busy = keys.stream().mapToDouble(key -> key.busySeconds).sum();
    double unmeasured = keys.stream().mapToDouble(KeyEnergy::unmeasuredSeconds).sum();
    note(notes, unmeasured / busy, "of the GPU time has no readings and is left out");
    note(notes, lateSeconds / busy, "of the GPU time was reported too late for the fit");
    return notes;
  }

  private static void note(List<String> notes, double part, String what) {
    if (part > NOTABLE_PART) {
      notes.add(String.format(Locale.ROOT, "%.0f%% %s", 100 * part, what));
    }
  }

  private interface Shares {
    void accept(KeyEnergy key, double seconds, EnergyShare share);
  }

  /** One epoch's best fit, with its shares and errors. Making it changes nothing. */
  private final class Fit {
    final Epoch epoch;

    /** The terms that stand for one key, and so can be recognised in another epoch. */
    final Map<Integer, KeyEnergy> singles = new TreeMap<>();

    final PowerPrior prior;
    final PowerFit best;
    final Sharing sharing;
    final ShareErrors errors;
    final double[] columnErrors;
    private final Map<KeyEnergy, Double> seconds;

    Fit(Epoch epoch) {
      this.epoch = epoch;
      singles.put(epoch.idle, resting);
      for (int column = 0; column < epoch.idle; column++) {
        List<KeyEnergy> members = epoch.curves.columns.get(column).members();
        if (members.size() == 1) {
          singles.put(column, members.get(0));
        }
      }
      prior = new PowerPrior(epoch, singles);
      List<HypothesisSearch.Rival> rivals =
          new HypothesisSearch(epoch, prior, lagNs).plausibleFits();
      best = rivals.get(0).fit();
      sharing = new Sharing(epoch, best);
      errors = new ShareErrors(epoch, prior, rivals, sharing);
      columnErrors = IntStream.range(0, epoch.idle).mapToDouble(errors::errorJoules).toArray();
      Hypothesis hypothesis = best.hypothesis();
      seconds =
          secondsWithin(
              epoch.ticks.size(),
              tick -> epoch.startNs(hypothesis, tick),
              tick -> epoch.endNs(hypothesis, tick));
    }

    /** Divides a column's share among its keys by time. */
    void divide(int index, Shares out) {
      Column column = epoch.curves.columns.get(index);
      double all =
          column.members().stream().mapToDouble(key -> seconds.getOrDefault(key, 0.0)).sum();
      for (KeyEnergy key : column.members()) {
        double own = seconds.getOrDefault(key, 0.0);
        if (own > 0) {
          double part = own / all;
          double unlike = ShareErrors.DEVIATIONS * prior.spreadWithin(column) * own * (1 - part);
          out.accept(
              key,
              own,
              new EnergyShare(part * sharing.totals[index], part * columnErrors[index] + unlike));
        }
      }
    }

    PowerPrior.@Nullable Known known(int term) {
      double watts = best.watts().get(term);
      double variance = errors.powerVariance(term);
      double drift = DRIFT * Math.max(watts, prior.scale / 2);
      return Math.sqrt(variance) < WORTH_REMEMBERING * prior.scale
          ? new PowerPrior.Known(watts, variance + drift * drift)
          : null;
    }
  }
}
