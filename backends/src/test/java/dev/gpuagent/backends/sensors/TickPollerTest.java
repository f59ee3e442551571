package dev.gpuagent.backends.sensors;

import static dev.gpuagent.backends.sensors.SimulatedSensor.MS;
import static dev.gpuagent.model.Quantity.ENERGY;
import static dev.gpuagent.model.Quantity.INSTANT_POWER;
import static dev.gpuagent.model.Quantity.TEMPERATURE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.gpuagent.backends.sensors.SensorPoller.Reading;
import dev.gpuagent.model.Quantity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TickPollerTest {
  private static final int TICKS = 300;

  private SimulatedSensor sensor = new SimulatedSensor(ENERGY, INSTANT_POWER, TEMPERATURE);
  private final Map<String, Long> failures = new HashMap<>();
  private LongSupplier oversleepNs = () -> MS / 10;

  @ParameterizedTest
  @ValueSource(longs = {97, 100, 101, 110, 250})
  void eachTickIsReadOnceAndDatedWhateverTheTruePeriod(long periodMs) throws SensorException {
    sensor.periodNs = periodMs * MS;

    List<Reading> readings = poll();

    assertThat(readings).hasSizeBetween(TICKS - 3, TICKS + 1);
    assertDated(afterStart(readings), 3 * MS);
  }

  @Test
  void theFirstReadingIsDatedAtItsTickAndNotWhenItWasTaken() throws SensorException {
    assertDated(poll().subList(0, 2), 2 * MS);
  }

  @Test
  void aCostlyCounterIsDatedByItsOwnTickAndNotByPowers() throws SensorException {
    // As on an H200.
    sensor.counterCostNs = 7 * MS / 2;
    sensor.powerLagNs = 31 * MS;
    List<Reading> readings = poll();

    assertThat(readings).hasSizeGreaterThan(TICKS - 5);
    assertDated(readings, 6 * MS);
    assertThat(sensor.reads.get(ENERGY)).isLessThan(4 * TICKS);
  }

  @ParameterizedTest
  @ValueSource(longs = {97, 100, 110})
  void onceTheBeatIsKnownATickCostsFewerThanTwoReads(long periodMs) throws SensorException {
    sensor.periodNs = periodMs * MS;

    assertDated(afterStart(poll(10 * TICKS * sensor.periodNs)), 3 * MS);
    assertThat(sensor.reads.get(ENERGY)).isLessThan(2 * 10 * TICKS);
  }

  @Test
  void aBeatThatChangesWhileItIsTrustedIsFoundAgain() throws SensorException {
    oversleepNs =
        () -> {
          // The beat jumps by 10 ms, and is a thousandth slower.
          sensor.periodNs = sensor.nowNs < 10_000 * MS ? 100 * MS : 100 * MS + MS / 10;
          return MS / 10;
        };
    List<Reading> readings = poll();

    assertThat(readings).hasSizeGreaterThan(TICKS - 5);
    assertDated(readings.subList(TICKS / 2, readings.size()), 3 * MS);
  }

  @Test
  void aTickThatIsLeftOutDoesNotChangeTheBeat() throws SensorException {
    sensor.counterSkipsTick = 50;

    assertThat(poll()).hasSizeGreaterThan(TICKS - 5);
  }

  @Test
  void whilePowerStandsStillTheCounterTellsOfTheTicks() throws SensorException {
    sensor.wattsAtTick = tick -> 60 + tick / 40;

    List<Reading> readings = poll();

    assertThat(readings).hasSizeBetween(TICKS - 1, TICKS + 1);
    assertDated(readings, 4 * MS);
    assertThat(sensor.reads.get(ENERGY)).isLessThan(4 * TICKS);
  }

  @ParameterizedTest
  @ValueSource(longs = {10, 20, 30})
  void aFasterSensorIsReadNoMoreOftenThanExpected(long periodMs) throws SensorException {
    sensor.periodNs = periodMs * MS;

    List<Reading> readings = poll();

    assertThat(readings).hasSizeBetween(TICKS * (int) periodMs / 130, TICKS * (int) periodMs / 85);
    assertDated(afterStart(readings), 4 * MS);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void aThreadThatOftenStallsKeepsTheBeat(int seed) throws SensorException {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    oversleepNs =
        () -> random.nextInt(15) == 0 ? random.nextLong(150 * MS) : random.nextLong(4 * MS);

    List<Reading> readings = poll();

    assertThat(readings).hasSizeGreaterThan(TICKS / 2);
    assertDated(afterStart(readings), 15 * MS);
  }

  @ParameterizedTest
  @EnumSource(names = {"INSTANT_POWER", "AVERAGE_POWER"})
  void powerThatReadsTheSameIsStillAReadingPerTick(Quantity power) throws SensorException {
    sensor = new SimulatedSensor(power);
    // At first it rests, and so gives no beat to go by.
    sensor.wattsAtTick = tick -> tick < 30 || tick / 20 % 2 == 0 ? 60 : 100 + tick;

    List<Reading> readings = poll();

    assertThat(readings).hasSizeBetween(TICKS - 5, TICKS + 1);
    assertThat(readings.subList(30, readings.size()))
        .allSatisfy(
            reading -> {
              long tick = Math.round((double) reading.timeNs() / sensor.periodNs);
              assertThat(reading.timeNs()).isCloseTo(tick * sensor.periodNs, within(10 * MS));
              assertThat(reading.values())
                  .containsEntry(power, sensor.wattsAtTick.applyAsDouble(tick));
            });
  }

  @ParameterizedTest
  @ValueSource(longs = {15, 40, 120})
  void aVeryCostlyCounterIsStillRead(long costMs) throws SensorException {
    sensor.counterCostNs = costMs * MS;
    sensor.wattsAtTick = tick -> 60;

    assertThat(poll()).hasSizeGreaterThan(TICKS / 12);
  }

  @ParameterizedTest
  @EnumSource(names = {"INSTANT_POWER", "TEMPERATURE"})
  void theCounterIsReadThoughAnotherQuantityFailsForGood(Quantity lost) throws SensorException {
    sensor.fails = quantity -> quantity == lost && sensor.nowNs > 3000 * MS;

    List<Reading> readings = poll();

    assertThat(readings).hasSizeGreaterThan(TICKS - 3);
    assertThat(readings.get(TICKS / 2).values()).containsKey(ENERGY).doesNotContainKey(lost);
    assertDated(readings, 4 * MS);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 7})
  void readsThatFailNowAndThenLeaveMostTicks(int every) throws SensorException {
    int[] reads = {0};
    sensor.fails = quantity -> ++reads[0] % every == 0;

    List<Reading> readings = poll();

    assertThat(readings).hasSizeGreaterThan(TICKS * 2 / 3);
    assertDated(readings, 6 * MS);
  }

  @Test
  void anOutageOfThreeTicksIsOutlasted() throws SensorException {
    sensor.fails = quantity -> sensor.nowNs > 3000 * MS && sensor.nowNs < 3300 * MS;

    List<Reading> readings = poll();

    assertThat(readings).hasSizeGreaterThan(TICKS - 6);
    assertDated(readings, 4 * MS);
  }

  @Test
  void aSensorThatKeepsFailingIsToldOfWithinASecondAndReadWhenItIsBack() throws SensorException {
    sensor.fails = quantity -> sensor.nowNs > 3000 * MS && sensor.nowNs < 8000 * MS;
    List<Reading> readings = poll();

    assertThat(failures).containsOnlyKeys("no energy");
    assertThat(failures.get("no energy")).isLessThan(4000 * MS);
    assertThat(readings).hasSizeBetween(TICKS - 58, TICKS - 48);
    assertDated(readings, 4 * MS);
  }

  @Test
  void powerStandsInForACounterThatNeverMoves() throws SensorException {
    sensor.counterStopsAtTick = 0;

    assertThat(poll())
        .hasSizeGreaterThan(TICKS - 20)
        .allSatisfy(
            reading -> assertThat(reading.values()).containsOnlyKeys(INSTANT_POWER, TEMPERATURE));
  }

  @Test
  void aCounterThatGetsStuckIsNotHammered() throws SensorException {
    sensor.counterStopsAtTick = 20;

    poll(60_000 * MS);

    assertThat(sensor.reads.get(ENERGY)).isLessThan(400);
    assertThat(failures).containsOnlyKeys("the energy counter stands still");
  }

  @Test
  void aSensorWithNeitherEnergyNorPowerIsRefused() {
    sensor = new SimulatedSensor(TEMPERATURE);

    assertThatThrownBy(this::poll).hasMessage("the device reports neither energy nor power");
  }

  private List<Reading> poll() throws SensorException {
    return poll(TICKS * sensor.periodNs);
  }

  private List<Reading> poll(long lengthNs) throws SensorException {
    TickPoller poller = new TickPoller(sensor, () -> sensor.nowNs);
    List<Reading> readings = new ArrayList<>();
    for (long endNs = sensor.nowNs + lengthNs; sensor.nowNs < endNs; ) {
      readings.addAll(poller.poll());
      if (poller.failure != null) {
        failures.putIfAbsent(poller.failure, sensor.nowNs);
      }
      sensor.nowNs = Math.max(sensor.nowNs, poller.dueNs) + oversleepNs.getAsLong();
    }
    assertThat(readings.stream().map(Reading::timeNs)).isSorted().doesNotHaveDuplicates();
    return readings;
  }

  private static List<Reading> afterStart(List<Reading> readings) {
    return readings.subList(10, readings.size());
  }

  private void assertDated(List<Reading> readings, long toleranceNs) {
    assertThat(readings).isNotEmpty();
    for (Reading reading : readings) {
      long tick = reading.values().get(ENERGY).longValue();
      assertThat(reading.timeNs())
          .as("the time of tick %d", tick)
          .isCloseTo(tick * sensor.periodNs, within(toleranceNs));
    }
  }
}
