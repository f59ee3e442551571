package dev.gpuagent.analysis.energy;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Takes one device's operations and readings, in any order within some seconds, and shares out the
 * measured energy. It does so an epoch at a time, which bounds its memory. Not thread-safe.
 *
 * @param <K> what operations are charged to
 */
public final class EnergyAttribution<K> {

  /** An epoch waits this long for operations that are reported late. */
  public static final long PATIENCE_NS = 20_000_000_000L;

  private static final long EPOCH_NS = 45_000_000_000L;
  private static final long GUESS_OVER_NS = 12_000_000_000L;

  /** The work of the latest readings may not have been reported yet. */
  private static final long GUESS_LATE_NS = 500_000_000;

  /** Times beyond this are corrupt, and would overflow when subtracted. */
  private static final long LATEST_NS = Long.MAX_VALUE / 2;

  private final KeyEnergy foreign = new KeyEnergy("foreign work");
  private final Readings readings = new Readings();
  private final StoredFits stored = new StoredFits();
  private final ActivityLog log;
  private final FittedEpochs fitted;
  private final Function<K, String> loadOf;
  private final Consumer<Stretch> drawn;
  private Map<K, KeyEnergy> keys = new LinkedHashMap<>();
  private boolean described;
  private boolean read;
  private boolean failing;
  private long dueNs = Long.MAX_VALUE;

  /** The latest time at which the device was known to be in use. */
  private long endNs = Long.MIN_VALUE;

  private long operations;
  private long missing;

  public EnergyAttribution(long maxBytes, Function<K, String> loadOf) {
    this(maxBytes, loadOf, tick -> {});
  }

  /**
   * Tells {@code drawn} the microjoules of each tick that it shares out.
   *
   * @param maxBytes a key that is always busy takes about 140 KiB of it. With less, the fit sees
   *     time more coarsely. Each key takes some 300 bytes more: the caller bounds their number.
   * @param loadOf what a key runs; see {@link #load}. Keys of one load are taken to draw alike
   *     until the readings show otherwise.
   */
  public EnergyAttribution(long maxBytes, Function<K, String> loadOf, Consumer<Stretch> drawn) {
    this.loadOf = loadOf;
    // The last eighth is for the readings.
    log = new ActivityLog(maxBytes / 4 * 3);
    fitted = new FittedEpochs(log, maxBytes / 8);
    this.drawn = drawn.andThen(stored::cover);
  }

  /** Names the load of some work. The fit gives each load one power. */
  public static String load(OperationKind kind, String name) {
    return kind.label() + " " + name;
  }

  /** Takes energy that was shared out when a part was folded. */
  public void stored(StoredEnergy energy) {
    stored.add(energy);
  }

  /** Takes a key's share of that. */
  public void stored(K key, OperationTotals.Energy share) {
    energyOf(key).store(new EnergyShare(share.joules(), share.errorJoules()));
  }

  public void work(K key, Stretch work) {
    if (!isUsable(work)) {
      return;
    }
    KeyEnergy energy = energyOf(key);
    energy.busySeconds += (double) work.busyNs() / 1e9;
    endNs = Math.max(endNs, work.endNs());
    fitted.giveIfLate(energy, work);
    keep(energy, work);
  }

  /** Takes work that the readings may hold, but that nobody is to be charged for. */
  public void foreign(Stretch work) {
    keep(foreign, work);
    busy(work);
  }

  /** Takes a stretch in which the device did any work. Work beyond that ran side by side. */
  public void busy(Stretch busy) {
    keep(ActivityLog.ANY, busy);
  }

  /** Counts the operations that the work consists of. */
  public void timed(long count) {
    operations += count;
  }

  /** Counts operations that have no times, and whose energy the fit will give to others. */
  public void missing(long count) {
    missing += count;
  }

  /** A sensor that fails costs the time until it reads again, and no more. */
  public void sensor(SensorInfo info) {
    String reason = info.absentBecause();
    described = true;
    failing = reason != null;
    readings.describe(info);
    if (reason != null) {
      readings.doubts.failed(reason, info.timeNs());
      endNs = Math.max(endNs, info.timeNs());
    }
  }

  public void sample(SensorSample sample) {
    if (sample.quantity() == Quantity.POWER_LIMIT && sample.value() > fitted.limitWatts) {
      fitted.limitWatts = sample.value();
    }
    if (!sane(sample.timeNs()) || !readings.add(sample)) {
      return;
    }
    read = true;
    dueNs = Math.min(dueNs, sample.timeNs() + EPOCH_NS + PATIENCE_NS);
    if (sample.timeNs() >= dueNs) {
      fitUntil(sample.timeNs() - PATIENCE_NS);
      dueNs = sample.timeNs() + EPOCH_NS;
    }
  }

  /** Renames every key. Those that get the same name become one, with all their work and joules. */
  public void rekey(UnaryOperator<K> rename) {
    Map<K, KeyEnergy> renamed = new LinkedHashMap<>();
    keys.forEach(
        (key, energy) -> {
          K name = rename.apply(key);
          energy.load = name.equals(key) ? energy.load : loadOf.apply(name);
          KeyEnergy into = renamed.putIfAbsent(name, energy);
          if (into != null) {
            into.absorb(energy);
            log.merge(energy, into);
          }
        });
    keys = renamed;
  }

  /**
   * Guesses the keys' powers for {@link #takeGains}, by a fit to the last few seconds. False if
   * there was nothing to fit.
   */
  public boolean guess(long nowNs) {
    Ticks ticks = readings.peek(nowNs - GUESS_OVER_NS, nowNs - GUESS_LATE_NS);
    if (ticks == null || endNs < ticks.startNs()) {
      return false;
    }
    try {
      fitted.guess(ticks, readings.windowsNs(ticks));
    } catch (ArithmeticException unsolved) {
      // The last guess stands.
    }
    return true;
  }

  /**
   * The joules that each key has gained since the last call, as far as they are sure. After {@link
   * #finish}, all gains add up to the key's share, unless a guess was too high. A key is left out
   * while nothing is known of it.
   */
  public Map<K, EnergyGain> takeGains() {
    // This comes every second, and as a rule nothing has been guessed or no work waits.
    boolean guessed =
        endNs > fitted.untilNs && keys.values().stream().anyMatch(KeyEnergy::countsWaitingWork);
    Ticks ticks = guessed ? readings.peek(Long.MIN_VALUE, LATEST_NS) : null;
    Map<KeyEnergy, Double> waiting =
        ticks == null
            ? Map.of()
            : fitted.secondsWithin(
                ticks.size(),
                tick -> ticks.stamped.get(tick).startNs(),
                tick -> ticks.stamped.get(tick).endNs());
    Map<K, EnergyGain> gains = new LinkedHashMap<>();
    keys.forEach(
        (key, energy) -> {
          EnergyGain gain =
              energy.takeGain(fitted.withinLimit(energy), waiting.getOrDefault(energy, 0.0));
          if (gain != null) {
            gains.put(key, gain);
          }
        });
    return gains;
  }

  /** Shares out what remains. A key that ran only outside the readings gets no share. */
  public DeviceEnergy<K> finish() {
    fitUntil(LATEST_NS);
    if (failing) {
      readings.doubts.gapUntil(endNs);
    }
    return result(stored.isEmpty());
  }

  /**
   * Shares out only the readings until a time. The work after {@link #settledNs} and the {@link
   * #waitingReadings} are left to a later fit.
   */
  public DeviceEnergy<K> finishEarly(long untilNs) {
    fitUntil(untilNs);
    Map<KeyEnergy, Double> later = new HashMap<>();
    log.addBusySeconds(settledNs(untilNs), LATEST_NS, later);
    later.forEach((energy, seconds) -> energy.busySeconds -= seconds);
    return result(false);
  }

  /** Until when work is dealt with, once the readings until a time are. */
  public long settledNs(long untilNs) {
    return Math.max(fitted.untilNs, untilNs - PowerIntegrator.LONGEST_STEP_NS);
  }

  /** The time in which the sensor gave no readings, that of the stored parts too. */
  public long gapNs() {
    return readings.doubts.gapNs + stored.gapNs();
  }

  public List<SensorSample> waitingReadings(Device device) {
    return readings.waiting(device);
  }

  /** Why there is no energy before {@link #finish}. */
  public String whyUnfinished() {
    String failure = readings.doubts.failure;
    return failure != null && !read && stored.isEmpty()
        ? failure
        : "the exit did not wait for the fit: the report has it";
  }

  private KeyEnergy energyOf(K key) {
    KeyEnergy energy = keys.get(key);
    return energy != null
        ? energy
        : keys.computeIfAbsent(key, unused -> new KeyEnergy(loadOf.apply(key)));
  }

  private void keep(KeyEnergy lane, Stretch stretch) {
    if (!isUsable(stretch) || (failing && !read)) {
      return;
    }
    log.add(lane, Math.max(stretch.startNs(), fitted.untilNs), stretch.endNs(), stretch.density());
    while (!log.makeRoom()) {
      // The readings have stopped, or lie far behind.
      long oldestNs = log.oldestNs();
      fitUntil(oldestNs + EPOCH_NS);
      log.forgetPage(oldestNs);
    }
  }

  private void fitUntil(long untilNs) {
    Ticks ticks = readings.take(untilNs);
    if (ticks == null) {
      return;
    }
    try {
      fitted.add(ticks, readings.windowsNs(ticks), drawn);
    } catch (ArithmeticException unsolved) {
      readings.doubts.failure = "the readings could not be fitted to the work";
      readings.doubts.gapNs += ticks.measuredNs();
    }
  }

  private DeviceEnergy<K> result(boolean wholeRun) {
    SensorDoubts doubts = readings.doubts;
    if (fitted.isEmpty() && stored.isEmpty()) {
      String reason =
          described || read
              ? "the run ended before the sensor's second reading, or its counter never moved"
              : "energy was not measured";
      return new DeviceEnergy<>(
          requireNonNullElse(doubts.failure, reason), null, 0, 0, 0, 0, Map.of(), List.of());
    }
    // A missing operation is taken to draw what a known one does.
    double missingPart = missing == 0 ? 0 : (double) missing / (double) (missing + operations);
    Map<K, EnergyShare> shares = new LinkedHashMap<>();
    keys.forEach(
        (key, energy) -> {
          if (energy.measuredSeconds > 0) {
            shares.put(key, fitted.shareOf(energy, doubts.disagreement() + missingPart));
          }
        });
    List<String> notes = doubts.notes(gapNs());
    notes.addAll(fitted.notes(keys.values(), missingPart, wholeRun));
    double excessJoules =
        keys.values().stream()
            .mapToDouble(energy -> energy.share.joules() - fitted.withinLimit(energy))
            .sum();
    DeviceEnergy<K> fit =
        new DeviceEnergy<>(
            null,
            doubts.source,
            fitted.totalJoules,
            fitted.idle.idleJoules() + excessJoules,
            fitted.idle.otherJoules() + foreign.share.joules(),
            fitted.measuredNs,
            shares,
            notes);
    return stored.isEmpty() ? fit : stored.addTo(fit, keys, missingPart);
  }

  private static boolean isUsable(Stretch stretch) {
    return stretch.density() > 0 && sane(stretch.startNs()) && sane(stretch.endNs());
  }

  private static boolean sane(long timeNs) {
    return timeNs > -LATEST_NS && timeNs < LATEST_NS;
  }
}
