package dev.gpuagent.analysis.energy;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes one device's operations and readings, in any order within some seconds, and shares out the
 * measured energy. It does so an epoch at a time, which bounds its memory. Not thread-safe.
 *
 * @param <K> what operations are charged to
 */
public final class EnergyAttribution<K> {
  private static final long EPOCH_NS = 45_000_000_000L;

  /** An epoch waits this long for operations that are reported late. */
  public static final long PATIENCE_NS = 20_000_000_000L;

  /** The first readings of an epoch may average over the end of the one before. */
  private static final long LOOK_BACK_NS = 2_000_000_000L;

  /** Times beyond this are corrupt, and would overflow when subtracted. */
  private static final long LATEST_NS = Long.MAX_VALUE / 2;

  private static final int MAX_ACCOUNTS = 100_000;
  private static final int FEW_TICKS = 20;
  private static final int MAX_NAMED_LOADS = 5;
  private static final double NOTABLE_PART = 0.01;

  private final Map<K, Account> accounts = new LinkedHashMap<>();
  private final Account surplus = new Account("further accounts");
  private final Account foreign = new Account("foreign work");
  private final ActivityLog log = new ActivityLog();
  private final SensorDoubts doubts = new SensorDoubts();
  private final Readings readings = new Readings(doubts);
  private final Settlement settlement = new Settlement();
  private final EarlierFits<K> earlier = new EarlierFits<>();
  private final Consumer<Stretch> drawn;
  private @Nullable String absentBecause;
  private boolean sensed;
  private long dueNs = Long.MAX_VALUE;
  private double lateSeconds;
  private long operations;
  private long missing;
  private double limitWatts;

  public EnergyAttribution() {
    this(tick -> {});
  }

  /** Tells {@code drawn} the microjoules of each tick that it shares out. */
  public EnergyAttribution(Consumer<Stretch> drawn) {
    this.drawn = drawn.andThen(earlier::cover);
  }

  /** Names the load of some work. The fit gives each load one power. */
  public static String load(OperationKind kind, String name) {
    return kind.label() + " " + name;
  }

  /** Takes energy that was shared out when a part was folded. */
  public void stored(StoredEnergy energy) {
    earlier.add(energy);
  }

  /** Takes a key's share of that. */
  public void stored(K key, OperationTotals.Energy share) {
    earlier.add(key, new EnergyShare(share.joules(), share.errorJoules()));
  }

  /**
   * Takes a stretch of one key's work.
   *
   * @param load what the account runs, such as a kernel's name. Accounts of one load are taken to
   *     draw alike until the readings show otherwise.
   */
  public void work(K key, String load, Stretch work) {
    if (!isUsable(work)) {
      return;
    }
    Account account = account(key, load);
    account.busySeconds += (double) work.busyNs() / 1e9;
    if (work.startNs() < settlement.settledNs) {
      lateSeconds += settlement.unclaimed.claim(account, work, settlement.busyWatts);
    }
    keep(account, work);
  }

  /** Takes work that the readings may hold, but that nobody is to be charged for. */
  public void foreign(Stretch work) {
    if (isUsable(work)) {
      keep(foreign, work);
      keep(null, work);
    }
  }

  /** Takes a stretch in which the device did any work. Work beyond that ran side by side. */
  public void busy(Stretch busy) {
    if (isUsable(busy)) {
      keep(null, busy);
    }
  }

  /** Counts the operations that the work consists of. */
  public void timed(long count) {
    operations += count;
  }

  /** Why there is no energy before {@link #finish}. */
  public String whyUnfinished() {
    return requireNonNullElse(
        absentBecause, "the exit did not wait for the fit: the report has it");
  }

  private boolean isUsable(Stretch stretch) {
    return absentBecause == null
        && stretch.density() > 0
        && sane(stretch.startNs())
        && sane(stretch.endNs());
  }

  private void keep(@Nullable Account account, Stretch stretch) {
    log.add(
        account,
        Math.max(stretch.startNs(), settlement.settledNs),
        stretch.endNs(),
        stretch.density());
    while (log.full()) {
      long endOfOldestNs = log.endOfOldestNs();
      settle(endOfOldestNs + Epoch.MAX_LAG_NS);
      log.forgetBefore(endOfOldestNs);
    }
  }

  /** Counts operations that have no times, and whose energy the fit will give to others. */
  public void missing(long count) {
    missing += count;
  }

  /** A sensor that fails makes the energy absent: a part would pass for the whole. */
  public void sensor(SensorInfo info) {
    sensed = true;
    readings.describe(info);
    if (absentBecause == null) {
      absentBecause = info.absentBecause();
    }
  }

  public void sample(SensorSample sample) {
    if (sample.quantity() == Quantity.POWER_LIMIT && sample.value() > limitWatts) {
      limitWatts = sample.value();
    }
    if (absentBecause != null || !sane(sample.timeNs()) || !readings.add(sample)) {
      return;
    }
    sensed = true;
    dueNs = Math.min(dueNs, sample.timeNs() + EPOCH_NS + PATIENCE_NS);
    if (sample.timeNs() >= dueNs) {
      settle(sample.timeNs() - PATIENCE_NS);
      dueNs = sample.timeNs() + EPOCH_NS;
    }
  }

  /** Shares out what remains. An account that ran only outside the readings gets no share. */
  public DeviceEnergy<K> finish() {
    settle(LATEST_NS);
    return result(earlier.isEmpty());
  }

  /**
   * Shares out only the readings until a time. The work after {@link #settledNs} and the {@link
   * #waitingReadings} are left to a later fit.
   */
  public DeviceEnergy<K> finishEarly(long untilNs) {
    settle(untilNs);
    log.busySeconds(settledNs(untilNs), LATEST_NS)
        .forEach((account, later) -> account.busySeconds -= later);
    return result(false);
  }

  /** Until when work is dealt with, once the readings until a time are. */
  public long settledNs(long untilNs) {
    return Math.max(settlement.settledNs, untilNs - Readings.LONGEST_TICK_NS);
  }

  public List<SensorSample> waitingReadings(Device device) {
    return readings.waiting(device);
  }

  /** Why there is no energy, whatever readings follow; or null. */
  public @Nullable String failure() {
    return absentBecause;
  }

  private DeviceEnergy<K> result(boolean wholeRun) {
    if (absentBecause != null) {
      return absent(absentBecause);
    }
    if (settlement.tickCount == 0 && earlier.isEmpty()) {
      return absent(
          sensed
              ? "the run ended before the sensor's second reading, or its counter never moved"
              : "energy was not measured");
    }
    Map<K, EnergyShare> shares = new LinkedHashMap<>();
    double excessJoules = 0;
    for (Map.Entry<K, Account> entry : accounts.entrySet()) {
      Account account = entry.getValue();
      if (account.measuredSeconds > 0) {
        EnergyShare share = shareOf(account);
        shares.put(entry.getKey(), share);
        excessJoules += account.joules - share.joules();
      }
    }
    DeviceEnergy<K> fit =
        new DeviceEnergy<>(
            null,
            settlement.source,
            settlement.totalJoules,
            settlement.unclaimed.idleJoules() + excessJoules,
            settlement.unclaimed.otherJoules() + surplus.joules + foreign.joules,
            settlement.measuredNs,
            shares,
            notes(wholeRun));
    return earlier.isEmpty() ? fit : earlier.addTo(fit, missingPart());
  }

  /** Tells what the epochs so far have given each account. */
  public void settled(Settled<K> out) {
    accounts.forEach(
        (key, account) -> {
          if (account.measuredSeconds > 0) {
            out.accept(key, shareOf(account).joules(), account.measuredSeconds);
          }
        });
  }

  private Account account(K key, String load) {
    Account account = accounts.get(key);
    if (account == null) {
      if (accounts.size() >= MAX_ACCOUNTS) {
        return surplus;
      }
      account = new Account(load);
      accounts.put(key, account);
    }
    return account;
  }

  private void settle(long untilNs) {
    Ticks ticks = readings.take(untilNs);
    if (ticks != null && absentBecause == null) {
      try {
        settlement.settle(ticks, log, drawn);
      } catch (ArithmeticException unsolved) {
        absentBecause = "the readings could not be fitted to the work";
      }
      log.forgetBefore(settlement.settledNs - LOOK_BACK_NS);
    }
  }

  /**
   * No work draws more than the board's limit. What the fit gave it beyond that was drawn in
   * pauses.
   */
  private EnergyShare shareOf(Account account) {
    double joules =
        limitWatts > 0
            ? Math.min(account.joules, limitWatts * account.measuredSeconds)
            : account.joules;
    double most = Math.max(account.joules, settlement.totalJoules - account.joules);
    double watts = Math.max(settlement.busyWatts, account.joules / account.measuredSeconds);
    // One misdated reading can make up all the joules of work that is shorter than a tick.
    boolean brief =
        account.measuredSeconds * 1e9 * (double) settlement.tickCount
            < (double) settlement.measuredNs;
    double besideFit =
        (doubts.disagreement() + missingPart()) * account.joules
            + account.unmeasuredSeconds() * watts;
    double error =
        Math.max(brief ? account.joules : 0, Math.min(most, account.errorJoules)) + besideFit;
    double excess = account.joules - joules;
    if (account.tiedErrors.isEmpty()) {
      return new EnergyShare(joules, Math.max(error, excess));
    }
    double tied = account.tiedErrors.values().stream().mapToDouble(Double::doubleValue).sum();
    return new EnergyShare(
        joules,
        Math.max(error, excess),
        Math.max(0, account.errorJoules - tied) + besideFit + excess,
        account.tiedErrors);
  }

  /** A missing operation is taken to draw what a known one does. */
  private double missingPart() {
    return missing == 0 ? 0 : (double) missing / (double) (missing + operations);
  }

  private List<String> notes(boolean wholeRun) {
    List<String> notes = new ArrayList<>(doubts.notes());
    if (missingPart() > NOTABLE_PART) {
      notes.add(
          percent(missingPart())
              + " of the operations have no times: their energy is in other sites or in idle");
    }
    List<String> entangled = entangledLoads();
    if (wholeRun && settlement.tickCount < FEW_TICKS) {
      notes.add(
          "the run is too short to tell loads apart well: "
              + settlement.tickCount
              + " sensor ticks");
    } else if (!entangled.isEmpty()) {
      notes.add(
          "work that keeps a nearly fixed ratio to other work or to its pauses is shared out mostly"
              + " by time, with a wide error: "
              + String.join(", ", entangled));
    }
    if (settlement.partTimeCounter) {
      notes.add("the energy counter sees part of each tick only; the fit fills in the rest");
    }
    double busy = accounts.values().stream().mapToDouble(account -> account.busySeconds).sum();
    double unmeasured = accounts.values().stream().mapToDouble(Account::unmeasuredSeconds).sum();
    if (unmeasured > NOTABLE_PART * busy) {
      notes.add(percent(unmeasured / busy) + " of the GPU time has no readings and is left out");
    }
    if (lateSeconds > NOTABLE_PART * busy) {
      notes.add(percent(lateSeconds / busy) + " of the GPU time was reported too late for the fit");
    }
    if (surplus.busySeconds > 0) {
      notes.add("the energy of call paths beyond the first " + MAX_ACCOUNTS + " counts as other");
    }
    return notes;
  }

  private List<String> entangledLoads() {
    double notable = NOTABLE_PART * accounts.values().stream().mapToDouble(t -> t.joules).sum();
    return accounts.values().stream()
        .filter(account -> account.entangledJoules > Math.max(notable, account.joules / 2))
        .sorted(Comparator.comparingDouble(account -> -account.joules))
        .map(account -> account.load)
        .distinct()
        .limit(MAX_NAMED_LOADS)
        .toList();
  }

  private DeviceEnergy<K> absent(String reason) {
    return new DeviceEnergy<>(reason, null, 0, 0, 0, 0, Map.of(), List.of());
  }

  private static boolean sane(long timeNs) {
    return timeNs > -LATEST_NS && timeNs < LATEST_NS;
  }

  private static String percent(double part) {
    return String.format(Locale.ROOT, "%.0f%%", 100 * part);
  }
}
