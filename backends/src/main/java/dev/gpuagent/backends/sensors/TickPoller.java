package dev.gpuagent.backends.sensors;

import dev.gpuagent.backends.sensors.SensorPoller.Reading;
import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads one sensor once per tick, and stamps the reading with the time of the tick.
 *
 * <p>The energy counter is polled around the time a tick is due. Power is far cheaper to read, but
 * cannot herald the tick: on an H200 the two change at different instants.
 */
final class TickPoller extends SensorPoller {
  private static final long LEAD_NS = 3_000_000;
  private static final long PATIENCE_NS = 8_000_000;
  private static final long DEAD_COUNTER_NS = 1_500_000_000;
  private static final int UNDATED_READINGS = 4;
  private static final int PASSED_OVER_READINGS = 8;
  private static final int SEARCH_TICKS = 4;

  private final TickClock ticks;
  private final List<Reading> undated = new ArrayList<>();
  private @Nullable Sighting seen;
  private long lastTickNs;
  private long leastCostNs = Long.MAX_VALUE;
  private long counterCostNs;
  private boolean justWoke;
  private boolean sawLastTick;
  private int passedOver;

  /** So many more ticks are read once, just after their time. */
  private int trustedTicks;

  /** For how many more ticks the sensor is polled throughout, to find a beat that was lost. */
  private int searchTicks;

  /** A value, and when it held. The two times differ if the thread stalled within the read. */
  private record Sighting(long earliestNs, long timeNs, double value) {}

  TickPoller(Sensor sensor, LongSupplier clock) throws SensorException {
    super(sensor, clock);
    ticks = new TickClock(sensor.cadence().tickNs());
  }

  @Override
  List<Reading> look() throws SensorException {
    Sighting before = seen;
    Sighting now = read();
    seen = now;
    if (before == null) {
      undated.add(new Reading(now.timeNs(), withTheRest(now.value())));
      lastTickNs = now.timeNs();
      started = true;
      dueNs = clock.getAsLong() + STEP_NS;
      return List.of();
    }
    long overdueNs = now.timeNs() - lastTickNs - ticks.periodNs();
    boolean moved = before.value() != now.value();
    // Before its time: the sensor is faster than we read it, or has drifted. Await the next change.
    boolean early = moved && justWoke && overdueNs < 0;
    justWoke = false;
    sawLastTick &= !early;
    searchTicks = early ? SEARCH_TICKS : searchTicks;
    return moved && !early ? tick(before.earliestNs(), now) : await(now, overdueNs);
  }

  private boolean hasCounter() {
    return main() == Quantity.ENERGY;
  }

  private List<Reading> await(Sighting now, long overdueNs) throws SensorException {
    if (!hasCounter() && overdueNs > PATIENCE_NS) {
      // Power may well read the same twice, which makes it no less a reading.
      return tick(lastTickNs, now);
    }
    boolean neverMoved = overdueNs > DEAD_COUNTER_NS && !ticks.locked() && undated.size() == 1;
    if (neverMoved && PowerIntegrator.SOURCES.stream().filter(quantities::contains).count() > 1) {
      // Such a counter is none, so it starts again on power.
      quantities.remove(Quantity.ENERGY);
      undated.clear();
      seen = null;
      leastCostNs = Long.MAX_VALUE;
    } else if (overdueNs > PowerIntegrator.LONGEST_STEP_NS) {
      throw new SensorException("the energy counter stands still");
    } else {
      // A counter that is stuck must not be hammered.
      dueNs = clock.getAsLong() + Math.max(STEP_NS, Math.min(overdueNs / 16, SLOW_RETRY_NS));
    }
    return List.of();
  }

  private List<Reading> tick(long afterNs, Sighting value) {
    long beforeNs = value.timeNs();

    Map<Quantity, Double> values = withTheRest(value.value());
    boolean sighted = beforeNs - afterNs <= ticks.periodNs() / 4;
    dueNs = clock.getAsLong() + STEP_NS;
    if (!sighted && !ticks.locked()) {
      if (undated.size() < UNDATED_READINGS) {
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
    if (mayBeOfTwoTicks(value, tickNs) && ++passedOver <= PASSED_OVER_READINGS) {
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
      trustedTicks = sighted && hasCounter() ? ticks.trustedTicks() : Math.max(0, trustedTicks - 1);
      dueNs =
          lastTickNs
              + ticks.periodNs()
              + (trustedTicks > 0 ? PATIENCE_NS : -Math.min(leadNs, ticks.periodNs() / 2));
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

  private Sighting read() throws SensorException {
    long startNs = clock.getAsLong();
    double value;
    try {
      value = sensor.read(main());
    } catch (SensorException e) {
      sawLastTick = false;
      justWoke = false;
      throw e;
    }
    long costNs = clock.getAsLong() - startNs;
    counterCostNs = Math.max(costNs, counterCostNs - counterCostNs / 8);
    leastCostNs = Math.min(leastCostNs, costNs);
    return new Sighting(startNs + leastCostNs / 2, startNs + costNs - leastCostNs / 2, value);
  }
}
