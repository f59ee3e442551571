package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Quantity;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongToDoubleFunction;
import java.util.function.Predicate;

/** A sensor with a clock of its own, which only reading it and waiting for it move on. */
final class SimulatedSensor implements Sensor {
  static final long MS = 1_000_000;

  long nowNs = 1037 * MS;
  long periodNs = 100 * MS;
  long counterCostNs = MS / 10;
  long powerLagNs;
  long counterSkipsTick = -1;
  long counterStopsAtTick = Long.MAX_VALUE;
  LongToDoubleFunction wattsAtTick = tick -> 100 + tick % 7;
  Predicate<Quantity> fails = quantity -> false;
  final Map<Quantity, Integer> reads = new EnumMap<>(Quantity.class);

  private final Set<Quantity> quantities;

  SimulatedSensor(Quantity... quantities) {
    this.quantities = EnumSet.copyOf(List.of(quantities));
  }

  @Override
  public Cadence cadence() {
    return new Cadence(100 * MS, 0, 0);
  }

  @Override
  public Set<Quantity> quantities() {
    return quantities;
  }

  /** The counter gives the number of its tick, so a reading tells when it was due. */
  @Override
  public double read(Quantity quantity) throws SensorException {
    reads.merge(quantity, 1, Integer::sum);
    long costNs = quantity == Quantity.ENERGY ? counterCostNs : MS / 50;
    long tick = (nowNs + costNs / 2) / periodNs;
    nowNs += costNs;
    if (fails.test(quantity)) {
      throw new SensorException("no " + quantity.label());
    }
    return quantity == Quantity.ENERGY
        ? Math.min(tick == counterSkipsTick ? tick - 1 : tick, counterStopsAtTick)
        : wattsAtTick.applyAsDouble((nowNs - costNs / 2 - powerLagNs) / periodNs);
  }
}
