package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Decides when one sensor is read, and what time a reading has. No failure ends it. */
abstract class SensorPoller {
  /** So many failed reads in a row, which take half a second, are worth telling of. */
  static final int NOTABLE_FAILURES = 12;

  static final long STEP_NS = 2_000_000;
  static final long RETRY_NS = 50_000_000;
  static final long SLOW_RETRY_NS = 400_000_000;
  private static final int QUICK_RETRIES = 2;

  /** What the sensor showed at one time. */
  record Reading(long timeNs, Map<Quantity, Double> values) {}

  final Sensor sensor;
  final LongSupplier clock;

  /** The best source of joules comes first. */
  final Set<Quantity> quantities = EnumSet.noneOf(Quantity.class);

  /** When {@link #poll} should next be called. */
  long dueNs;

  /** Whether there is a first reading, though it may still wait for its time to be known. */
  boolean started;

  /** Why reads keep failing, while they do. */
  @Nullable String failure;

  private int failures;

  SensorPoller(Sensor sensor, LongSupplier clock) throws SensorException {
    this.sensor = sensor;
    this.clock = clock;
    quantities.addAll(sensor.quantities());
    if (Collections.disjoint(quantities, PowerIntegrator.SOURCES)) {
      throw new SensorException("the device reports neither energy nor power");
    }
    dueNs = clock.getAsLong();
  }

  /** Returns the readings that this poll completed, oldest first; usually none. */
  final List<Reading> poll() {
    try {
      List<Reading> readings = look();
      failures = 0;
      failure = null;
      return readings;
    } catch (SensorException e) {
      failures = Math.min(NOTABLE_FAILURES, failures + 1);
      failure = failures == NOTABLE_FAILURES ? e.reason : null;
      dueNs =
          clock.getAsLong()
              + (failure != null ? SLOW_RETRY_NS : failures > QUICK_RETRIES ? RETRY_NS : STEP_NS);
      return List.of();
    }
  }

  abstract List<Reading> look() throws SensorException;

  /** The quantity that a reading is dated by, and that it cannot do without. */
  final Quantity main() {
    return quantities.iterator().next();
  }

  final Map<Quantity, Double> withTheRest(double mainValue) {
    Map<Quantity, Double> values = new EnumMap<>(Map.of(main(), mainValue));
    for (Quantity quantity : quantities) {
      try {
        if (quantity != main()) {
          values.put(quantity, sensor.read(quantity));
        }
      } catch (SensorException e) {
        // A gap in the temperature, say, is no reason to give up on energy.
      }
    }
    return values;
  }
}
