package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Quantity;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** Reads a sensor that has no tick to wait for, at a steady pace. */
final class SteadyWatch implements Watch {
  private static final long PERIOD_NS = 50_000_000;

  private final Sensor sensor;
  private final LongSupplier clock;
  private final Quantity main;
  private long dueNs;
  private int failures;
  private boolean started;

  SteadyWatch(Sensor sensor, LongSupplier clock) {
    this.sensor = sensor;
    this.clock = clock;
    // Energy comes first among the quantities, and then power.
    main = Collections.min(sensor.quantities());
    dueNs = clock.getAsLong();
  }

  @Override
  public long dueNs() {
    return dueNs;
  }

  @Override
  public boolean started() {
    return started;
  }

  @Override
  public List<Reading> poll() throws SensorException {
    long startNs = clock.getAsLong();
    dueNs = startNs - dueNs < PERIOD_NS / 2 ? dueNs + PERIOD_NS : startNs + PERIOD_NS;
    Map<Quantity, Double> values = new EnumMap<>(Quantity.class);
    try {
      values.put(main, sensor.read(main));
    } catch (SensorException e) {
      if (++failures >= MAX_FAILURES) {
        throw e;
      }
      return List.of();
    }
    long timeNs = startNs + (clock.getAsLong() - startNs) / 2;
    failures = 0;
    started = true;
    for (Quantity quantity : sensor.quantities()) {
      try {
        if (quantity != main) {
          values.put(quantity, sensor.read(quantity));
        }
      } catch (SensorException e) {
        // A gap in the temperature, say, is no reason to give up on energy.
      }
    }
    return List.of(new Reading(timeNs, values));
  }
}
