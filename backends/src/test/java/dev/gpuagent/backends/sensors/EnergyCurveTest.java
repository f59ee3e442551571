package dev.gpuagent.backends.sensors;

import static dev.gpuagent.backends.sensors.SimulatedSensor.MS;
import static dev.gpuagent.model.Quantity.AVERAGE_POWER;
import static dev.gpuagent.model.Quantity.ENERGY;
import static dev.gpuagent.model.Quantity.INSTANT_POWER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.gpuagent.model.Quantity;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EnergyCurveTest {
  private static final long NO_WAIT = 0;

  private long nowNs;
  private final EnergyCurve curve = new EnergyCurve(() -> nowNs);

  @Test
  void marksAreInterpolatedBetweenTicks() {
    add(0, ENERGY, 1000);
    EnergyMark start = markAt(25);
    add(100, ENERGY, 1010);
    add(200, ENERGY, 1050);
    EnergyMark end = markAt(250);
    add(300, ENERGY, 1070);
    add(400, ENERGY, 2000);

    assertThat(joules(end, start, NO_WAIT)).hasValueCloseTo(7.5 + 40 + 10, within(1e-9));
    assertThat(joules(start, end, NO_WAIT)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"INSTANT_POWER", "AVERAGE_POWER"})
  void powerCountsForTheTickThatEndsWithIt(Quantity power) {
    add(0, power, 999);
    EnergyMark start = markAt(50);
    add(100, power, 100);
    EnergyMark end = markAt(150);
    add(200, power, 300);

    assertThat(joules(end, start, NO_WAIT)).hasValueCloseTo(5.0 + 15, within(1e-9));
  }

  @Test
  void instantPowerGoesBeforeTheAverage() {
    add(0, INSTANT_POWER, 100);
    EnergyMark start = markAt(0);
    EnergyMark end = markAt(100);
    curve.add(new SensorPoller.Reading(100 * MS, Map.of(INSTANT_POWER, 400., AVERAGE_POWER, 90.)));

    assertThat(joules(end, start, NO_WAIT)).hasValueCloseTo(40.0, within(1e-9));
  }

  @Test
  void readingsMayComeLaterThanMarksThatFollowThem() {
    EnergyMark start = markAt(110);
    EnergyMark end = markAt(210);
    for (int tick = 0; tick < 4; tick++) {
      add(100 * tick, ENERGY, 10 * tick * tick);
    }

    assertThat(joules(end, start, NO_WAIT)).hasValueCloseTo(27.0 + 5, within(1e-9));
  }

  @Test
  void anInstantOutsideTheReadingsWasNotMeasured() {
    EnergyMark before = markAt(50);
    add(100, ENERGY, 10);
    EnergyMark within = markAt(150);
    add(200, ENERGY, 20);
    EnergyMark after = markAt(250);
    curve.become(EnergyCurve.State.SILENT);

    assertThat(joules(within, before, Long.MAX_VALUE)).isEmpty();
    assertThat(joules(after, within, Long.MAX_VALUE)).isEmpty();
  }

  @Test
  void aResetCostsItsTickAndALongGapTheWholeFigure() {
    EnergyMark start = markAt(0);
    add(0, ENERGY, 1000);
    EnergyMark before = markAt(100);
    add(100, ENERGY, 1010);
    EnergyMark after = markAt(400);
    EnergyMark end = markAt(2000);
    for (int tick = 2; tick <= 20; tick++) {
      add(100 * tick, ENERGY, 10 * tick);
    }

    assertThat(end.since(start, NO_WAIT)).isEqualTo(new EnergyMark.Drawn(190, 100));
    assertThat(after.since(before, NO_WAIT)).isNull();
  }

  @Test
  void anInterruptEndsTheWaitAndIsKept() {
    add(0, ENERGY, 1000);
    EnergyMark mark = markAt(50);
    Thread.currentThread().interrupt();

    assertThat(joules(mark, mark, Long.MAX_VALUE)).isEmpty();
    assertThat(Thread.interrupted()).isTrue();
  }

  private void add(long ms, Quantity quantity, double value) {
    curve.add(new SensorPoller.Reading(ms * MS, Map.of(quantity, value)));
  }

  private EnergyMark markAt(long ms) {
    nowNs = ms * MS;
    return curve.mark(NO_WAIT);
  }

  private static OptionalDouble joules(EnergyMark end, EnergyMark start, long deadlineNanos) {
    return Stream.ofNullable(end.since(start, deadlineNanos))
        .mapToDouble(EnergyMark.Drawn::joules)
        .findAny();
  }
}
