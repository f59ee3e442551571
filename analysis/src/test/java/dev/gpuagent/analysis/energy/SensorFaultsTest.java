package dev.gpuagent.analysis.energy;

import static dev.gpuagent.analysis.energy.Recording.DEVICE;
import static dev.gpuagent.analysis.energy.Recording.MS;
import static dev.gpuagent.model.Quantity.AVERAGE_POWER;
import static dev.gpuagent.model.Quantity.ENERGY;
import static dev.gpuagent.model.Quantity.INSTANT_POWER;
import static dev.gpuagent.model.Quantity.OTHER_PROCESSES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of readings that are missing, wrong or not ours alone. */
class SensorFaultsTest {
  private final Recording recording = Scenario.IDEAL_COUNTER.record(1);

  @Test
  void energyIsAbsentWithTheReasonWhenTheSensorNeverReads() {
    recording.samples.clear();
    recording.info = new SensorInfo(DEVICE, 0, 0, 0, "GPU is lost");

    assertThat(recording.attribute().absentBecause()).isEqualTo("GPU is lost");
  }

  @Test
  void aSensorThatIsLostKeepsWhatItMeasuredAndStatesTheRest() {
    recording.samples.subList(101, recording.samples.size()).clear();
    SensorSample last = recording.samples.get(100);
    EnergyAttribution<String> attribution = recording.attribution(Recording.AMPLE_BYTES);
    recording.samples.forEach(attribution::sample);
    attribution.sensor(new SensorInfo(DEVICE, last.timeNs() + 500 * MS, 0, 0, "GPU is lost"));
    recording.ops.forEach(Recording.reporter(attribution));
    DeviceEnergy<String> energy = attribution.finish();

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.totalJoules())
        .isCloseTo(last.value() - recording.samples.get(0).value(), withinPercentage(1e-6));
    assertThat(energy.warnings())
        .contains(
            gapNote(recording.ops.get(recording.ops.size() - 1).endNs() - last.timeNs()),
            "for a time there were no readings: GPU is lost");
    assertThat(recording.majorSites())
        .filteredOn(energy.shares()::containsKey)
        .isNotEmpty()
        .allMatch(site -> recording.covers(energy, site));
  }

  @Test
  void aSensorThatWakesLateCostsOnlyTheTimeBefore() {
    recording.samples.subList(0, 30).clear();
    long firstNs = recording.samples.get(0).timeNs();
    EnergyAttribution<String> attribution = recording.attribution(Recording.AMPLE_BYTES);
    attribution.sensor(new SensorInfo(DEVICE, firstNs - 3000 * MS, 0, 0, "asleep"));
    DeviceEnergy<String> energy = recording.attribute(attribution, 0, op -> {});

    assertThat(energy.warnings())
        .contains(
            "the sensor left gaps, whose energy is not measured: 3.00 s in all",
            "for a time there were no readings: asleep");
    assertThat(recording.majorSites()).allMatch(site -> recording.covers(energy, site));
  }

  @Test
  void gapsBeforeAndAfterAFoldAddUp() {
    change(sample -> sample.value() - 50_000 * (sample.timeNs() / (7000 * MS)));
    List<Stretch> drawn = new ArrayList<>();
    EnergyAttribution<String> fold =
        new EnergyAttribution<>(Recording.AMPLE_BYTES, site -> site, drawn::add);
    recording.samples.forEach(fold::sample);
    DeviceEnergy<String> early = fold.finishEarly(10_000 * MS);
    EnergyAttribution<String> rest = recording.attribution(Recording.AMPLE_BYTES);
    rest.stored(
        new StoredEnergy(
            DEVICE,
            fold.settledNs(10_000 * MS),
            early.source(),
            drawn,
            early.idleJoules(),
            early.otherJoules(),
            0,
            early.measuredNs(),
            fold.gapNs(),
            early.warnings()));
    fold.waitingReadings(DEVICE).forEach(rest::sample);
    DeviceEnergy<String> energy = rest.finish();

    assertThat(energy.warnings())
        .filteredOn(note -> note.contains("gaps"))
        .containsExactly(gapNote(200 * MS));
    assertThat(energy.totalJoules())
        .isCloseTo(recording.attribute().totalJoules(), withinPercentage(1e-4));
  }

  @Test
  void oneOddReadingOfACounterCostsNothing() {
    double total = recording.attribute().totalJoules();
    SensorSample odd = recording.samples.get(70);
    change(sample -> sample == odd ? 0 : sample.value());
    DeviceEnergy<String> energy = recording.attribute();

    assertThat(energy.totalJoules()).isCloseTo(total, withinPercentage(1e-6));
    assertThat(energy.warnings()).containsExactly("the energy counter was reset or jumped");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void theFitAndTheLiveTotalAgreeWhateverTheCounterDoes(int seed) {
    Random random = new Random(seed);
    Recording idle = new Recording();
    double counter = 1e6;
    for (long ns = 0; ns < 200_000 * MS; ns += random.nextInt(500) == 0 ? 12_000 * MS : 100 * MS) {
      counter = random.nextInt(20) == 0 ? random.nextDouble(1e6) : counter + 7;
      idle.sample(ns, ENERGY, random.nextInt(20) == 0 ? 0 : counter);
    }
    DevicePower power = new DevicePower(0);
    idle.samples.forEach(power::add);

    assertThat(idle.attribute().totalJoules()).isCloseTo(power.joules(), withinPercentage(1e-6));
  }

  @Test
  void energyIsAbsentWithoutTwoReadings() {
    recording.samples.subList(1, recording.samples.size()).clear();

    assertThat(recording.attribute().absentBecause()).contains("second reading");
    assertThat(recording.attribution(Recording.AMPLE_BYTES).finish().absentBecause())
        .contains("not measured");
  }

  @Test
  void twoReadingsAreEnough() {
    recording.samples.retainAll(List.of(recording.samples.get(50), recording.samples.get(51)));
    DeviceEnergy<String> energy = recording.attribute();

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.shares().values()).isNotEmpty().allMatch(s -> s.errorJoules() > s.joules());
  }

  @Test
  void aDeviceThatDidNoWorkWasIdle() {
    recording.ops.clear();
    change(sample -> 80 * sample.timeNs() / 1e9 + 100);
    DeviceEnergy<String> energy = recording.attribute();

    assertThat(energy.idleJoules()).isCloseTo(80 * energy.measuredNs() / 1e9, withinPercentage(1));
    assertThat(energy.otherJoules()).isZero();
  }

  @Test
  void aCounterThatResetsLeavesAGap() {
    change(sample -> sample.value() - (sample.timeNs() > 9000 * MS ? 123_456 : 0));
    DeviceEnergy<String> energy = recording.attribute();

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.warnings())
        .containsExactly(
            "the sensor left gaps, whose energy is not measured: 0.10 s in all",
            "the energy counter was reset or jumped");
    assertThat(recording.worstError(energy)).isLessThan(0.05);
    assertThat(recording.majorSites()).allMatch(site -> recording.covers(energy, site));
  }

  @Test
  void aCounterLosesNothingToFailedReads() {
    double total = recording.attribute().totalJoules();
    change(sample -> sample.timeNs() / (1000 * MS) % 4 == 1 ? Double.NaN : sample.value());
    DeviceEnergy<String> energy = recording.attribute();

    assertThat(energy.totalJoules()).isCloseTo(total, withinPercentage(0.001));
    assertThat(recording.worstError(energy)).isLessThan(0.01);
  }

  @Test
  void workDuringAGapInPowerIsLeftOutAndWidensTheError() {
    replaceCounterBy(INSTANT_POWER);
    change(sample -> sample.timeNs() / (5000 * MS) == 1 ? 0 : sample.value());
    DeviceEnergy<String> energy = recording.attribute();

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.warnings()).anyMatch(note -> note.contains("has no readings"));
    assertThat(recording.worstError(energy)).isGreaterThan(0.1);
    assertThat(recording.majorSites()).allMatch(site -> recording.covers(energy, site));
  }

  @Test
  void theBestSourceIsUsed() {
    addPower(AVERAGE_POWER);
    addPower(INSTANT_POWER);
    assertThat(recording.attribute().warnings()).isEmpty();
    assertSource("energy counter");
    recording.samples.removeIf(sample -> sample.quantity() == ENERGY);
    assertSource("instant power");
    recording.samples.removeIf(sample -> sample.quantity() == INSTANT_POWER);
    assertSource("average power");
  }

  @Test
  void powerStandsInForACounterThatIsStuck() {
    addPower(INSTANT_POWER);
    change(sample -> sample.quantity() == ENERGY ? 5 : sample.value());

    assertSource("instant power");
  }

  @Test
  void theReadingsOverruleAWrongWindow() {
    replaceCounterBy(INSTANT_POWER);
    recording.info = new SensorInfo(DEVICE, 0, 25 * MS, 0, null);

    assertSource("instant power");
  }

  @Test
  void theWorkDatesTheTicksOfAShortWindowBetterThanTheirWanderingStamps() {
    Recording sampled = Scenario.PART_TIME_POWER.record(0);
    sampled.samples.replaceAll(
        old -> {
          double lateMs = old.timeNs() / 3e9 + 3 * Math.sin(old.timeNs() / 1e9);
          return new SensorSample(
              DEVICE, old.timeNs() + (long) (lateMs * MS), old.quantity(), old.value());
        });

    assertThat(sampled.worstError(sampled.attribute())).isLessThan(0.006);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
  void aShortWindowIsFoundUnderALoadOfBurstsWhateverTheLag(int lagMs) {
    Random random = new Random(lagMs);
    SimulatedGpu gpu = new SimulatedGpu();
    for (long ns = 300 * MS; ns < 20_000 * MS; ns += 10 * MS + random.nextLong(3 * MS)) {
      gpu.run("burst", ns, 8 * MS, 400);
    }
    Recording bursts =
        gpu.record(new SimulatedGpu.Sensor(ENERGY, 25 * MS, lagMs * MS, 0, 0), random);

    assertThat(bursts.attribute().warnings()).anyMatch(note -> note.contains("sees part of"));
  }

  @Test
  void aCounterThatDisagreesWithPowerIsFlaggedAndWidensTheError() {
    addPower(INSTANT_POWER);
    change(sample -> sample.value() * (sample.quantity() == ENERGY ? 0.6 : 1));
    DeviceEnergy<String> energy = recording.attribute();

    assertThat(energy.warnings()).singleElement().asString().contains("disagrees");
    assertThat(recording.majorSites()).allMatch(site -> recording.covers(energy, site));
  }

  @Test
  void anotherProcessIsFlaggedAndItsEnergyIsOther() {
    long arrivalNs = recording.samples.get(100).timeNs();
    long endNs = recording.samples.get(recording.samples.size() - 1).timeNs();
    change(sample -> sample.value() + 150 * Math.max(0, sample.timeNs() - arrivalNs) / 1e9);
    recording.sample(arrivalNs + 50 * MS, OTHER_PROCESSES, 1);
    DeviceEnergy<String> energy = recording.attribute();

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.warnings()).singleElement().asString().contains("other processes");
    assertThat(energy.otherJoules())
        .isCloseTo(150 * (endNs - arrivalNs) / 1e9, withinPercentage(3));
    assertThat(recording.worstError(energy)).isLessThan(0.02);
  }

  @Test
  void aProcessThatWasThereAllAlongWidensTheErrorThoughItShowedOnlyBesideOurs() {
    change(sample -> sample.value() + 100 * (sample.timeNs() + 100 * MS) / 1e9);
    recording.sample(-100 * MS, OTHER_PROCESSES, 0);
    recording.sample(280 * MS, OTHER_PROCESSES, 1);
    recording.sample(20_320 * MS, OTHER_PROCESSES, 0);
    DeviceEnergy<String> energy = recording.attribute();

    EnergyChecks.assertBalanced(energy);
    assertThat(recording.majorSites()).allMatch(site -> recording.covers(energy, site));
  }

  @Test
  void theErrorOfADisagreeingCounterAllowsForEitherKindOfPower() {
    addPower(INSTANT_POWER);
    addPower(AVERAGE_POWER);
    Map<Quantity, Double> scales = Map.of(ENERGY, 0.6, INSTANT_POWER, 1.0, AVERAGE_POWER, 0.85);
    change(sample -> sample.value() * scales.get(sample.quantity()));
    DeviceEnergy<String> energy = recording.attribute();

    assertThat(recording.majorSites()).allMatch(site -> recording.covers(energy, site));
  }

  @Test
  void workThatNobodyReportedIsOther() {
    SensorSample last = recording.samples.get(recording.samples.size() - 1);
    for (int tick = 1; tick <= 50; tick++) {
      double joules = SimulatedGpu.IDLE_WATTS * tick / 10 + 30 * Math.max(0, tick - 40);
      recording.sample(last.timeNs() + tick * 100 * MS, ENERGY, last.value() + joules);
    }
    DeviceEnergy<String> energy = recording.attribute();

    assertThat(energy.otherJoules()).isCloseTo(300, withinPercentage(2));
    assertThat(recording.worstError(energy)).isLessThan(0.01);
  }

  private void assertSource(String source) {
    DeviceEnergy<String> energy = recording.attribute();
    assertThat(energy.source()).isEqualTo(source);
    assertThat(recording.worstError(energy)).isLessThan(0.005);
  }

  private void change(ToDoubleFunction<SensorSample> value) {
    recording.samples.replaceAll(
        old -> new SensorSample(DEVICE, old.timeNs(), old.quantity(), value.applyAsDouble(old)));
  }

  private void replaceCounterBy(Quantity power) {
    addPower(power);
    recording.samples.removeIf(sample -> sample.quantity() == ENERGY);
  }

  private void addPower(Quantity power) {
    List<SensorSample> counter =
        recording.samples.stream().filter(sample -> sample.quantity() == ENERGY).toList();
    for (int i = 1; i < counter.size(); i++) {
      double joules = counter.get(i).value() - counter.get(i - 1).value();
      recording.sample(counter.get(i).timeNs(), power, joules * 10);
    }
  }

  private static String gapNote(long gapNs) {
    return String.format(
        Locale.ROOT,
        "the sensor left gaps, whose energy is not measured: %.2f s in all",
        gapNs / 1e9);
  }
}
