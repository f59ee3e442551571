package dev.gpuagent.analysis.energy;

import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fits one epoch after another and charges the accounts, keeping what the next can learn from. */
final class Settlement {
  /** How far a power may move from one epoch to the next, as a part of itself. */
  private static final double DRIFT = 0.05;

  /** A power less sure than this, as a part of the scale, is mostly the prior over again. */
  private static final double WORTH_REMEMBERING = 0.15;

  private static final int MAX_REMEMBERED = 256;

  final UnclaimedEnergy unclaimed = new UnclaimedEnergy();

  /** The first source used; empty until an epoch has been settled. */
  String source = "";

  double totalJoules;
  long measuredNs;
  long tickCount;
  long settledNs = Long.MIN_VALUE;

  /** About what work draws at most. */
  double busyWatts;

  boolean partTimeCounter;

  private final Account idle = new Account("idle");
  private final Map<Account, PowerPrior.Known> known = new LinkedHashMap<>();
  private final Ties ties = new Ties();
  private long lagNs;
  private long lastReadingNs = Long.MIN_VALUE;

  /** Tells {@code drawn} each tick's microjoules, on the sensor's clock. */
  void settle(Ticks ticks, ActivityLog log, Consumer<Stretch> drawn) {
    Epoch epoch = new Epoch(ticks, log, settledNs, ticks.startNs() == lastReadingNs);
    Map<Integer, Account> singles = singles(epoch);
    Map<Integer, PowerPrior.Known> knownByTerm = new TreeMap<>();
    singles.forEach(
        (term, account) -> knownByTerm.compute(term, (same, none) -> known.get(account)));
    PowerPrior prior = new PowerPrior(epoch, knownByTerm);
    List<HypothesisSearch.Rival> rivals = new HypothesisSearch(epoch, prior, lagNs).plausibleFits();
    PowerFit fit = rivals.get(0).fit();
    Hypothesis hypothesis = fit.hypothesis();
    Sharing sharing = new Sharing(epoch, fit);
    ShareErrors errors = new ShareErrors(epoch, prior, rivals, sharing);

    Map<Account, Double> seconds = measuredSeconds(epoch, hypothesis, log);
    double[] columnErrors =
        IntStream.range(0, epoch.idle).mapToDouble(errors::errorJoules).toArray();
    Map<Integer, EnergyShare.Tie> tied = ties.find(epoch, errors, columnErrors);
    for (int column = 0; column < epoch.idle; column++) {
      double errorJoules = columnErrors[column];
      charge(
          epoch.curves.columns.get(column),
          new EnergyShare(sharing.totals[column], errorJoules),
          errors.entangled(column, errorJoules),
          tied.get(column),
          seconds,
          prior);
    }
    for (int tick = 0; tick < ticks.size(); tick++) {
      long startNs = epoch.startNs(hypothesis, tick);
      long endNs = epoch.endNs(hypothesis, tick);
      double[] joules = sharing.joules[tick];
      double freeSeconds = sharing.heldSeconds(tick)[epoch.idle];
      unclaimed.add(startNs, endNs, freeSeconds, joules[epoch.idle], joules[epoch.others]);
      measuredNs += endNs - startNs;
      Tick read = ticks.stamped().get(tick);
      long microjoules = Math.round(Arrays.stream(joules).sum() * StoredEnergy.MICROJOULES);
      drawn.accept(new Stretch(read.startNs(), read.endNs(), Math.max(0, microjoules)));
    }
    if (epoch.idle > 0) {
      singles.forEach(
          (term, account) ->
              remember(account, fit.watts().get(term), errors.powerVariance(term), prior));
    }
    source = source.isEmpty() ? describe(ticks.source()) : source;
    totalJoules += Arrays.stream(sharing.totals).sum();
    tickCount += ticks.size();
    settledNs = epoch.endNs(hypothesis, ticks.size() - 1);
    busyWatts = Math.max(busyWatts, prior.scale);
    partTimeCounter |= ticks.source() == Quantity.ENERGY && hypothesis.windowNs() > 0;
    lagNs = Math.max(Epoch.MIN_LAG_NS, Math.min(Epoch.MAX_LAG_NS, hypothesis.lagNs()));
    lastReadingNs = ticks.endNs();
  }

  /** The terms that stand for one account, and so can be recognised in another epoch. */
  private Map<Integer, Account> singles(Epoch epoch) {
    Map<Integer, Account> singles = new TreeMap<>(Map.of(epoch.idle, idle));
    for (int column = 0; column < epoch.idle; column++) {
      Account single = epoch.curves.columns.get(column).single();
      if (single != null) {
        singles.put(column, single);
      }
    }
    return singles;
  }

  private void remember(Account account, double watts, double variance, PowerPrior prior) {
    known.remove(account);
    if (Math.sqrt(variance) < WORTH_REMEMBERING * prior.scale) {
      double drift = DRIFT * Math.max(watts, prior.scale / 2);
      known.put(account, new PowerPrior.Known(watts, variance + drift * drift));
    }
    if (known.size() > MAX_REMEMBERED) {
      known.remove(known.keySet().iterator().next());
    }
  }

  /** How long each account ran within the ticks, gaps between them left out. */
  private static Map<Account, Double> measuredSeconds(
      Epoch epoch, Hypothesis hypothesis, ActivityLog log) {
    Map<Account, Double> seconds = new HashMap<>();
    int first = 0;
    for (int tick = 0; tick < epoch.ticks.size(); tick++) {
      long endNs = epoch.endNs(hypothesis, tick);
      if (tick + 1 == epoch.ticks.size() || epoch.startNs(hypothesis, tick + 1) != endNs) {
        log.busySeconds(epoch.startNs(hypothesis, first), endNs)
            .forEach((account, busy) -> seconds.merge(account, busy, Double::sum));
        first = tick + 1;
      }
    }
    return seconds;
  }

  /** Divides a column's share among its accounts by time. */
  private static void charge(
      Column column,
      EnergyShare share,
      boolean entangled,
      EnergyShare.@Nullable Tie tie,
      Map<Account, Double> seconds,
      PowerPrior prior) {
    double all = column.members().stream().mapToDouble(t -> seconds.getOrDefault(t, 0.0)).sum();
    for (Account account : column.members()) {
      double own = seconds.getOrDefault(account, 0.0);
      if (own > 0) {
        double part = own / all;
        double unlike = ShareErrors.DEVIATIONS * prior.spreadWithin(column) * own * (1 - part);
        double joules = part * share.joules();
        double error = part * share.errorJoules() + unlike;
        account.charge(own, new EnergyShare(joules, error));
        if (tie != null) {
          account.tie(tie, error);
        }
        account.entangledJoules += entangled ? joules : 0;
      }
    }
  }

  private static String describe(Quantity source) {
    return switch (source) {
      case ENERGY -> "energy counter";
      case INSTANT_POWER -> "instant power";
      default -> "average power";
    };
  }
}
