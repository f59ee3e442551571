package dev.gpuagent.backends.sensors;

import static dev.gpuagent.backends.sensors.SimulatedSensor.MS;
import static dev.gpuagent.model.Quantity.AVERAGE_POWER;
import static dev.gpuagent.model.Quantity.ENERGY;
import static dev.gpuagent.model.Quantity.INSTANT_POWER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.gpuagent.model.Quantity;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EnergyCurveTest {
  private static final long NO_WAIT = 0;

  private long nowNs;
  private final EnergyCurve curve = new EnergyCurve(() -> nowNs);

  @Test
  void marksAreInterpolatedBetweenTicks() throws SensorException {
    add(0, ENERGY, 1000);
    EnergyMark start = markAt(25);
    add(100, ENERGY, 1010);
    add(200, ENERGY, 1050);
    EnergyMark end = markAt(250);
    add(300, ENERGY, 1070);
    add(400, ENERGY, 2000);

    assertThat(end.joulesSince(start, NO_WAIT)).hasValueCloseTo(7.5 + 40 + 10, within(1e-9));
    assertThat(start.joulesSince(end, NO_WAIT)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"INSTANT_POWER", "AVERAGE_POWER"})
  void powerCountsForTheTickThatEndsWithIt(Quantity power) throws SensorException {
    add(0, power, 999);
    EnergyMark start = markAt(50);
    add(100, power, 100);
    EnergyMark end = markAt(150);
    add(200, power, 300);

    assertThat(end.joulesSince(start, NO_WAIT)).hasValueCloseTo(5.0 + 15, within(1e-9));
  }

  @Test
  void instantPowerGoesBeforeTheAverage() throws SensorException {
    add(0, INSTANT_POWER, 100);
    EnergyMark start = markAt(0);
    EnergyMark end = markAt(100);
    curve.add(new Watch.Reading(100 * MS, Map.of(INSTANT_POWER, 400., AVERAGE_POWER, 90.)));

    assertThat(end.joulesSince(start, NO_WAIT)).hasValueCloseTo(40.0, within(1e-9));
  }

  @Test
  void readingsMayComeLaterThanMarksThatFollowThem() throws SensorException {
    EnergyMark start = markAt(110);
    EnergyMark end = markAt(210);
    for (int tick = 0; tick < 4; tick++) {
      add(100 * tick, ENERGY, 10 * tick * tick);
    }

    assertThat(end.joulesSince(start, NO_WAIT)).hasValueCloseTo(27.0 + 5, within(1e-9));
  }

  @Test
  void anInstantOutsideTheReadingsWasNotMeasured() throws SensorException {
    EnergyMark before = markAt(50);
    add(100, ENERGY, 10);
    EnergyMark within = markAt(150);
    add(200, ENERGY, 20);
    EnergyMark after = markAt(250);
    curve.end();

    assertThat(within.joulesSince(before, Long.MAX_VALUE)).isEmpty();
    assertThat(after.joulesSince(within, Long.MAX_VALUE)).isEmpty();
  }

  @Test
  void aCounterThatFallsWasReset() throws SensorException {
    add(0, ENERGY, 1000);

    assertThatThrownBy(() -> add(100, ENERGY, 6)).hasMessage("the energy counter was reset");
  }

  @Test
  void anInterruptEndsTheWaitAndIsKept() throws SensorException {
    add(0, ENERGY, 1000);
    EnergyMark mark = markAt(50);
    Thread.currentThread().interrupt();

    assertThat(mark.joulesSince(mark, Long.MAX_VALUE)).isEmpty();
    assertThat(Thread.interrupted()).isTrue();
  }

  private void add(long ms, Quantity quantity, double value) throws SensorException {
    curve.add(new Watch.Reading(ms * MS, Map.of(quantity, value)));
  }

  private EnergyMark markAt(long ms) {
    nowNs = ms * MS;
    return curve.mark(NO_WAIT);
  }
}
