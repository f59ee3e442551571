package dev.gpuagent.backends.sensors;

import dev.gpuagent.backends.sensors.Watch.Reading;
import dev.gpuagent.model.Quantity;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Reads one sensor once per tick, and stamps the reading with the time of the tick.
 *
 * <p>The energy counter is polled around the time a tick is due. Power is far cheaper to read, but
 * cannot herald the tick: on an H200 the two change at different instants.
 */
final class TickWatch implements Watch {

  private static final long STEP_NS = 2_000_000;
  private static final long LEAD_NS = 3_000_000;
  private static final long PATIENCE_NS = 8_000_000;
  private static final long DEAD_COUNTER_NS = 1_500_000_000;
  private static final int QUICK_RETRIES = 2;

  private static final int MAX_UNDATED = 4;
  private static final int MAX_PASSED_OVER = 8;
  private static final int SEARCH_TICKS = 4;

  private final Sensor sensor;
  private final LongSupplier clock;
  private final TickClock ticks;
  private final Set<Quantity> quantities;

  /** The quantity whose tick counts, and the one to fall back on if a counter never moves. */
  private Quantity main;

  private final Quantity spare;
  private final Map<Quantity, Sighting> seen = new EnumMap<>(Quantity.class);
  private final Map<Quantity, Long> leastCostNs = new EnumMap<>(Quantity.class);
  private final List<Reading> undated = new ArrayList<>();

  private long dueNs;
  private long lastTickNs;
  private long counterCostNs;

  private boolean started;
  private boolean justWoke;

  private boolean sawLastTick;
  private int failures;
  private int passedOver;

  /** For how many more ticks the sensor is polled throughout, to find a beat that was lost. */
  private int searchTicks;

  /** A value, and when it held. The two times differ if the thread stalled within the read. */
  private record Sighting(long earliestNs, long timeNs, double value) {}

  TickWatch(Sensor sensor, LongSupplier clock) throws SensorException {
    this.sensor = sensor;
    this.clock = clock;
    List<Quantity> offered =
        Stream.of(Quantity.ENERGY, Quantity.INSTANT_POWER, Quantity.AVERAGE_POWER)
            .filter(sensor.quantities()::contains)
            .toList();
    if (offered.isEmpty()) {
      throw new SensorException("the device reports neither energy nor power");
    }
    quantities = EnumSet.copyOf(sensor.quantities());
    main = offered.get(0);

    spare = hasCounter() && offered.size() > 1 ? offered.get(1) : main;
    ticks = new TickClock(sensor.cadence().tickNs());
    dueNs = clock.getAsLong();
  }

  @Override
  public long dueNs() {
    return dueNs;
  }

  @Override
  public List<Reading> poll() throws SensorException {
    List<Reading> readings;
    try {
      readings = started ? look() : start();
    } catch (SensorException e) {
      if (++failures >= MAX_FAILURES) {
        throw e;
      }
      sawLastTick = false;
      justWoke = false;
      dueNs = clock.getAsLong() + (failures <= QUICK_RETRIES ? STEP_NS : ticks.periodNs() / 2);
      return List.of();
    }
    failures = 0;
    return readings;
  }

  @Override
  public boolean started() {
    return started;
  }

  private boolean hasCounter() {
    return main == Quantity.ENERGY;
  }

  private List<Reading> start() throws SensorException {
    Sighting first = read(main);
    undated.add(new Reading(first.timeNs(), readRest(first)));
    lastTickNs = first.timeNs();
    started = true;
    dueNs = clock.getAsLong() + STEP_NS;
    return List.of();
  }

  private List<Reading> look() throws SensorException {
    Sighting before = seen.get(main);
    Sighting now = read(main);
    long expectedNs = lastTickNs + ticks.periodNs();
    boolean moved = before != null && before.value() != now.value();
    // Before its time: the sensor is faster than we read it, or has drifted. Await the next change.
    boolean early = moved && justWoke && now.timeNs() < expectedNs;
    justWoke = false;
    sawLastTick &= !early;
    searchTicks = early ? SEARCH_TICKS : searchTicks;
    if (before == null || !moved || early) {
      return await(now, now.timeNs() - expectedNs);
    }
    return tick(before.earliestNs(), now);
  }

  private List<Reading> await(Sighting now, long overdueNs) {
    if (overdueNs > DEAD_COUNTER_NS && spare != main && !ticks.locked() && undated.size() == 1) {
      abandonCounter();
      return List.of();
    }
    if (overdueNs > PATIENCE_NS && !hasCounter()) {
      // Power may well read the same twice, which makes it no less a reading.
      return tick(lastTickNs, now);
    }

    // A counter that is stuck must not be hammered.
    dueNs = clock.getAsLong() + Math.max(STEP_NS, Math.min(overdueNs / 16, 4 * ticks.periodNs()));
    return List.of();
  }

  /** A counter that has never moved is none, so the watch starts again on power. */
  private void abandonCounter() {
    quantities.remove(Quantity.ENERGY);

    main = spare;
    searchTicks = 0;
    undated.clear();
    started = false;
  }

  private List<Reading> tick(long afterNs, Sighting value) {
    long beforeNs = value.timeNs();

    Map<Quantity, Double> values = readRest(value);
    boolean sighted = beforeNs - afterNs <= ticks.periodNs() / 4;
    dueNs = clock.getAsLong() + STEP_NS;
    if (!sighted && !ticks.locked()) {
      if (undated.size() < MAX_UNDATED) {
        undated.add(new Reading(value.timeNs(), values));
        lastTickNs = value.timeNs();
        return List.of();
      }
      ticks.guess(beforeNs - PATIENCE_NS);
    }
    long tickNs =
        sighted
            ? ticks.sight(afterNs, beforeNs, sawLastTick && hasCounter())
            : ticks.tickNearest(Math.min(beforeNs, lastTickNs + ticks.periodNs()));
    List<Reading> readings = dateEarlierReadings(tickNs);
    // After a stall, the values may be those of a later tick than the one that was sighted.
    long valueTickNs = Math.max(tickNs, ticks.tickAtOrBefore(value.timeNs()));
    if (mayBeOfTwoTicks(value, tickNs) && ++passedOver <= MAX_PASSED_OVER) {
      sawLastTick = false;
      return readings;
    }
    passedOver = 0;
    if (!readings.isEmpty() || sighted || valueTickNs > lastTickNs) {
      readings.add(new Reading(valueTickNs, values));
    }
    lastTickNs = valueTickNs;
    sawLastTick = sighted && valueTickNs == tickNs;

    searchTicks = sighted ? 0 : Math.max(0, searchTicks - 1);
    if (searchTicks == 0) {
      justWoke = true;
      long leadNs = hasCounter() ? LEAD_NS + counterCostNs : LEAD_NS;
      dueNs = lastTickNs + ticks.periodNs() - Math.min(leadNs, ticks.periodNs() / 2);
    }
    return readings;
  }

  /** A reading that is dated a tick off misleads the fit far more than a missing one. */
  private boolean mayBeOfTwoTicks(Sighting value, long firstPossibleNs) {
    long marginNs = ticks.periodNs() / 8;
    long earliestNs = Math.max(firstPossibleNs, value.earliestNs() - marginNs);
    return ticks.tickAtOrBefore(value.timeNs() + marginNs) > earliestNs + 1;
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
    for (Quantity quantity : quantities) {
      try {
        if (quantity != main) {
          values.put(quantity, read(quantity).value());
        }
      } catch (SensorException e) {
        // A gap in the temperature, say, is no reason to give up on energy.
        seen.remove(quantity);
      }
    }

    return values;
  }

  private Sighting read(Quantity quantity) throws SensorException {
    long startNs = clock.getAsLong();
    double value = sensor.read(quantity);
    long costNs = clock.getAsLong() - startNs;
    if (quantity == Quantity.ENERGY) {
      counterCostNs = Math.max(costNs, counterCostNs - counterCostNs / 8);
    }
    long halfUsualNs = leastCostNs.merge(quantity, costNs, Math::min) / 2;
    Sighting sighting = new Sighting(startNs + halfUsualNs, startNs + costNs - halfUsualNs, value);
    seen.put(quantity, sighting);
    return sighting;
  }
}
