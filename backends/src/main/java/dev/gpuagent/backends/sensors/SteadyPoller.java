package dev.gpuagent.backends.sensors;

import java.util.List;
import java.util.function.LongSupplier;

/** Reads a sensor that has no tick to wait for, at a steady pace. */
final class SteadyPoller extends SensorPoller {
  private static final long PERIOD_NS = 50_000_000;

  SteadyPoller(Sensor sensor, LongSupplier clock) throws SensorException {
    super(sensor, clock);
  }

  @Override
  List<Reading> look() throws SensorException {
    long startNs = clock.getAsLong();
    double value = sensor.read(main());
    long timeNs = startNs + (clock.getAsLong() - startNs) / 2;
    dueNs = (startNs - dueNs < PERIOD_NS / 2 ? dueNs : startNs) + PERIOD_NS;
    started = true;
    return List.of(new Reading(timeNs, withTheRest(value)));
  }
}
