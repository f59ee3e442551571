package dev.gpuagent.backends.sensor;

import dev.gpuagent.trace.model.Quantity;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Reads one sensor once per tick, and stamps the reading with the time of the tick.
 *
 * <p>The energy counter is costly to read, but power is cheap and changes at the same instant. So
 * power is polled around the time a tick is due, and the counter is read once it has moved. Only
 * while power stands still is the counter itself polled.
 */
final class SensorWatch {
  /** What the sensor showed at one time. */
  record Reading(long timeNs, Map<Quantity, Double> values) {}

  private static final long POWER_STEP_NS = 2_000_000;
  private static final long COUNTER_STEP_NS = 4_000_000;
  private static final long LEAD_NS = 3_000_000;
  private static final long PATIENCE_NS = 8_000_000;
  private static final int MAX_FAILURES = 10;
  private static final int MAX_UNDATED = 4;

  private final Sensor sensor;
  private final LongSupplier clock;
  private final TickClock ticks;
  private final boolean hasCounter;

  /** The quantity whose tick counts, and the cheapest one that moves with it. */
  private final Quantity main;

  private final Quantity herald;
  private final Map<Quantity, Sighting> seen = new EnumMap<>(Quantity.class);
  private final List<Reading> undated = new ArrayList<>();
  private Quantity polled;
  private long dueNs;
  private long lastTickNs;
  private long counterCostNs;
  private double heraldAtLastTick;
  private boolean started;
  private boolean justWoke;
  private boolean heraldFailed;
  private boolean sawLastTick;
  private int failures;

  private record Sighting(long timeNs, double value) {}

  SensorWatch(Sensor sensor, LongSupplier clock) throws SensorException {
    this.sensor = sensor;
    this.clock = clock;
    List<Quantity> offered =
        Stream.of(Quantity.ENERGY, Quantity.INSTANT_POWER, Quantity.AVERAGE_POWER)
            .filter(sensor.quantities()::contains)
            .toList();
    if (offered.isEmpty()) {
      throw new SensorException("the device reports neither energy nor power");
    }
    main = offered.get(0);
    hasCounter = main == Quantity.ENERGY;
    herald = hasCounter && offered.size() > 1 ? offered.get(1) : main;
    polled = herald;
    ticks = new TickClock(sensor.cadence().tickNs());
    dueNs = clock.getAsLong();
  }

  /** When {@link #poll} should next be called. */
  long dueNs() {
    return dueNs;
  }

  /** Returns the readings that this poll completed, oldest first; usually none. */
  List<Reading> poll() throws SensorException {
    List<Reading> readings;
    try {
      readings = started ? look() : start();
    } catch (SensorException e) {
      if (++failures >= MAX_FAILURES) {
        throw e;
      }
      polled = main;
      sawLastTick = false;
      dueNs = clock.getAsLong() + ticks.periodNs() / 2;
      return List.of();
    }
    failures = polled == main || !readings.isEmpty() ? 0 : failures;
    return readings;
  }

  /** Whether there is a first reading, though it may still wait for its time to be known. */
  boolean started() {
    return started;
  }

  private List<Reading> start() throws SensorException {
    Sighting first = read(main);
    undated.add(new Reading(first.timeNs(), readRest(first)));
    lastTickNs = first.timeNs();
    started = true;
    dueNs = clock.getAsLong() + POWER_STEP_NS;
    return List.of();
  }

  private List<Reading> look() throws SensorException {
    Sighting before = seen.get(polled);
    Sighting now = read(polled);
    long expectedNs = lastTickNs + ticks.periodNs();
    boolean moved = before != null && before.value() != now.value();
    // Before its time: the sensor is faster than we read it, or has drifted. Await the next change.
    boolean early = moved && justWoke && now.timeNs() < expectedNs;
    justWoke = false;
    sawLastTick &= !early;
    if (before == null || !moved || early) {
      return await(now, now.timeNs() - expectedNs);
    }
    Sighting value = now;
    if (polled != main) {
      Sighting counted = seen.get(main);
      value = read(main);
      if (counted != null && counted.value() == value.value()) {
        heraldFailed = true;
        polled = main;
        dueNs = clock.getAsLong() + POWER_STEP_NS;
        return List.of();
      }
    }
    return tick(before.timeNs(), now.timeNs(), value);
  }

  private List<Reading> await(Sighting now, long overdueNs) {
    if (overdueNs > PATIENCE_NS && !hasCounter) {
      // Power may well read the same twice, which makes it no less a reading.
      return tick(lastTickNs, now.timeNs(), now);
    }
    if (overdueNs > PATIENCE_NS && polled != main) {
      heraldFailed = true;
      polled = main;
      dueNs = now.timeNs();
      return List.of();
    }
    long stepNs = polled == Quantity.ENERGY ? COUNTER_STEP_NS : POWER_STEP_NS;
    // A counter that is stuck must not be hammered.
    dueNs = clock.getAsLong() + Math.max(stepNs, Math.min(overdueNs / 16, 4 * ticks.periodNs()));
    return List.of();
  }

  private List<Reading> tick(long afterNs, long beforeNs, Sighting value) {
    double heraldBefore = heraldAtLastTick;
    Map<Quantity, Double> values = readRest(value);
    boolean sighted = beforeNs - afterNs <= ticks.periodNs() / 4 || undated.size() >= MAX_UNDATED;
    if (!sighted && !ticks.locked()) {
      undated.add(new Reading(value.timeNs(), values));
      lastTickNs = value.timeNs();
      dueNs = clock.getAsLong() + POWER_STEP_NS;
      return List.of();
    }
    long tickNs =
        sighted
            ? ticks.sight(afterNs, beforeNs, sawLastTick && hasCounter)
            : ticks.tickAtOrBefore(beforeNs);
    List<Reading> readings = dateEarlierReadings(tickNs);
    // After a stall, the values may be those of a later tick than the one that was sighted.
    long valueTickNs = Math.max(tickNs, ticks.tickAtOrBefore(value.timeNs()));
    boolean fresh = !readings.isEmpty() || sighted || valueTickNs > lastTickNs;
    if (fresh) {
      readings.add(new Reading(valueTickNs, values));
    }
    lastTickNs = valueTickNs;
    sawLastTick = sighted && valueTickNs == tickNs;
    polled = heraldFailed || heraldAtLastTick == heraldBefore ? main : herald;
    heraldFailed = false;
    justWoke = true;
    long leadNs = polled == Quantity.ENERGY ? LEAD_NS + counterCostNs : LEAD_NS;
    dueNs = lastTickNs + ticks.periodNs() - Math.min(leadNs, ticks.periodNs() / 2);
    return readings;
  }

  /** The first readings belong to ticks from before we knew when ticks come. */
  private List<Reading> dateEarlierReadings(long nextTickNs) {
    List<Reading> dated = new ArrayList<>();
    long limitNs = nextTickNs;
    for (int i = undated.size() - 1; i >= 0; i--) {
      Reading reading = undated.get(i);
      limitNs = ticks.tickAtOrBefore(Math.min(reading.timeNs(), limitNs - ticks.periodNs() / 2));
      dated.add(0, new Reading(limitNs, reading.values()));
    }
    undated.clear();
    return dated;
  }

  private Map<Quantity, Double> readRest(Sighting mainValue) {
    Map<Quantity, Double> values = new EnumMap<>(Quantity.class);
    values.put(main, mainValue.value());
    for (Quantity quantity : sensor.quantities()) {
      try {
        if (quantity != main) {
          values.put(quantity, read(quantity).value());
        }
      } catch (SensorException e) {
        // A gap in the temperature, say, is no reason to give up on energy.
        seen.remove(quantity);
      }
    }
    heraldAtLastTick = values.getOrDefault(herald, heraldAtLastTick);
    return values;
  }

  private Sighting read(Quantity quantity) throws SensorException {
    long startNs = clock.getAsLong();
    double value = sensor.read(quantity);
    long costNs = clock.getAsLong() - startNs;
    if (quantity == Quantity.ENERGY) {
      counterCostNs = Math.max(costNs, counterCostNs - counterCostNs / 8);
    }
    Sighting sighting = new Sighting(startNs + costNs / 2, value);
    seen.put(quantity, sighting);
    return sighting;
  }
}
