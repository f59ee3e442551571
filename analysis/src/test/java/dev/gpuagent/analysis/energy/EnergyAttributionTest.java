package dev.gpuagent.analysis.energy;

import static dev.gpuagent.analysis.energy.Recording.MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.energy.SimulatedGpu.Sensor;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.Stretch;
import java.util.Collections;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** How kinds of work, and the order in which events come, bear on the shares. */
class EnergyAttributionTest {
  private final SimulatedGpu gpu = new SimulatedGpu();
  private final Random random = new Random(1);

  @Test
  void theTotalIsWhatTheCounterCountedOverManyEpochs() {
    Recording recording = Scenario.NOISE.record(1, 200);
    DeviceEnergy<String> energy = recording.attribute();

    SensorSample first = recording.samples.get(0);
    SensorSample last = recording.samples.get(recording.samples.size() - 1);
    EnergyChecks.assertBalanced(energy);
    assertThat(energy.source()).isEqualTo("energy counter");
    assertThat(energy.totalJoules())
        .isCloseTo(last.value() - first.value(), withinPercentage(1e-6));
    assertThat(energy.measuredNs())
        .isCloseTo(last.timeNs() - first.timeNs(), withinPercentage(0.1));
    assertThat(recording.worstError(energy)).isLessThan(0.02);
    assertThat(energy.warnings()).isEmpty();
  }

  @Test
  void missingOperationsWidenTheErrorAndAreNoted() {
    Recording recording = Scenario.LAG.record(2);
    EnergyAttribution<String> attribution = recording.attribution(Recording.AMPLE_BYTES);
    recording.samples.forEach(attribution::sample);
    Consumer<Recording.Op> report = Recording.reporter(attribution);
    Map<String, Double> known = new TreeMap<>();
    Map<String, Double> all = new TreeMap<>();
    for (Recording.Op op : recording.ops) {
      long durationNs = op.endNs() - op.startNs();
      all.merge(op.site(), (double) durationNs, Double::sum);
      if (random.nextInt(4) == 0) {
        attribution.missing(1);
      } else {
        known.merge(op.site(), (double) durationNs, Double::sum);
        report.accept(op);
      }
    }
    DeviceEnergy<String> energy = attribution.finish();

    recording.truth.replaceAll((site, joules) -> joules * known.get(site) / all.get(site));
    assertThat(recording.majorSites())
        .isNotEmpty()
        .allMatch(site -> recording.covers(energy, site));
    assertThat(energy.warnings()).anyMatch(note -> note.contains("operations have no times"));
  }

  @Test
  void theSameEventsGiveTheSameFigures() {
    assertThat(Scenario.DRIFT.record(1, 80).attribute())
        .isEqualTo(Scenario.DRIFT.record(1, 80).attribute());
  }

  @Test
  void operationsMayComeSecondsEarlyOrLate() {
    Recording recording = Scenario.LAG.record(1, 100);

    assertThat(recording.attribute(15_000 * MS)).isEqualTo(recording.attribute(-15_000 * MS));
  }

  @Test
  void eventsMayComeInAnyOrder() {
    Recording recording = Scenario.LAG.record(2);
    Collections.shuffle(recording.ops, random);
    Collections.shuffle(recording.samples, random);
    EnergyAttribution<String> attribution = recording.attribution(Recording.AMPLE_BYTES);
    recording.samples.forEach(attribution::sample);
    recording.ops.forEach(Recording.reporter(attribution));

    assertThat(recording.worstError(attribution.finish())).isLessThan(0.02);
  }

  @Test
  void aKernelThatRunsForMinutesGetsItsEnergyWhenItEnds() {
    gpu.run("long", 2000 * MS, 600_000 * MS, 400);
    Recording recording = record();
    DeviceEnergy<String> energy = recording.attribute();

    EnergyChecks.assertBalanced(energy);
    assertThat(recording.worstError(energy)).isLessThan(0.01);
    assertThat(energy.warnings()).anyMatch(note -> note.contains("too late"));
  }

  @Test
  void operationsThatMissTheirEpochAreChargedWithAWideError() {
    Recording recording = Scenario.IDEAL_COUNTER.record(1, 100);
    DeviceEnergy<String> energy = recording.attribute(200_000 * MS);

    EnergyChecks.assertBalanced(energy);
    assertThat(recording.majorSites()).allMatch(site -> recording.covers(energy, site));
    assertThat(energy.warnings()).anyMatch(note -> note.contains("too late"));
  }

  @Test
  void kernelsInAFixedRatioAreNamedAndGetAWideError() {
    alternate(300 * MS, 20_000 * MS);
    Recording recording = record();
    DeviceEnergy<String> energy = recording.attribute();

    assertThat(energy.warnings())
        .singleElement()
        .asString()
        .contains("fixed ratio", "kernel hot", "kernel cool");
    assertThat(recording.majorSites()).allMatch(site -> recording.covers(energy, site));
    assertThat(energy.shares().values()).allMatch(s -> s.errorJoules() > 0.2 * s.joules());
  }

  @Test
  void aPowerLearntInOneEpochTellsAFixedRatioApartInLaterOnes() {
    gpu.run("hot", 1000 * MS, 5000 * MS, 600);
    alternate(7000 * MS, 150_000 * MS);
    Recording recording = record();

    assertThat(recording.worstError(recording.attribute())).isLessThan(0.1);
  }

  @Test
  void aShortRunSaysSo() {
    alternate(300 * MS, 350 * MS);
    Recording recording = record();
    DeviceEnergy<String> energy = recording.attribute();

    assertThat(energy.warnings()).singleElement().asString().contains("too short");
    assertThat(recording.majorSites()).allMatch(site -> recording.covers(energy, site));
  }

  @Test
  void workTooSlightForTheSensorGetsAPlausiblePowerAndAWideError() {
    gpu.run("slight", 3000 * MS, 20_000, 300);
    EnergyShare share = record().attribute().shares().get("slight");

    assertThat(share.joules() / 20e-6).isBetween(SimulatedGpu.IDLE_WATTS, 700.0);
    assertThat(share.errorJoules()).isGreaterThan(share.joules());
  }

  @Test
  void sitesOfOneKernelGetTheirOwnPowers() {
    for (long ns = 300 * MS; ns < 10_000 * MS; ns += 2 * MS) {
      boolean large = random.nextDouble() < ns / 10e9;
      gpu.run(large ? "large" : "small", "kernel gemm", ns, 2 * MS, large ? 500 : 200);
    }
    Recording recording = record();

    assertThat(recording.worstError(recording.attribute())).isLessThan(0.03);
  }

  @Test
  void busySitesStandOutAmongThousands() {
    for (long ns = 300 * MS; ns < 20_000 * MS; ns += MS) {
      int minor = random.nextInt(3000);
      gpu.run("minor" + minor, "kernel " + minor % 500, ns, 50_000, 150);
      boolean hot = random.nextDouble() < ns / 20e9;
      if (ns > 1000 * MS && random.nextDouble() < 0.9) {
        gpu.run(hot ? "hot" : "cool", ns + 50_000, 900_000, hot ? 600 : 200);
      }
    }
    Recording recording = record();
    DeviceEnergy<String> energy = recording.attribute();

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.shares().keySet()).isEqualTo(recording.truth.keySet());
    assertThat(recording.worstError(energy)).isLessThan(0.05);
  }

  @Test
  void everyKeyOfVeryManyGetsItsShare() {
    for (int i = 0; i < 125_000; i++) {
      gpu.run("site" + i, "kernel", 300 * MS + i * 100_000L, 100_000, 300);
    }
    DeviceEnergy<String> energy = record().attribute();

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.shares()).hasSize(125_000);
    assertThat(energy.shares().values().stream().mapToDouble(EnergyShare::joules).sum())
        .isCloseTo(12.5 * 300, withinPercentage(2));
  }

  @Test
  void nonsensicalOperationsDoNotDisturbTheRest() {
    Recording recording = Scenario.IDEAL_COUNTER.record(1);
    recording.ops.add(new Recording.Op("backwards", "x", 900 * MS, 800 * MS));
    recording.ops.add(new Recording.Op("overflow", "x", Long.MIN_VALUE, Long.MAX_VALUE));
    recording.ops.add(new Recording.Op("ancient", "x", -1L << 60, -1L << 59));
    DeviceEnergy<String> energy = recording.attribute();

    assertThat(energy.shares().keySet()).isEqualTo(recording.truth.keySet());
    assertThat(recording.worstError(energy)).isLessThan(0.01);
  }

  private void alternate(long fromNs, long toNs) {
    for (long ns = fromNs; ns < toNs; ns += 3_300_000) {
      gpu.run("hot", ns, 1_300_000, 600);
      gpu.run("cool", ns + 1_300_000, 2_000_000, 200);
    }
  }

  private Recording record() {
    return gpu.record(new Sensor(Quantity.ENERGY, 100 * MS, 5 * MS, 0.01, 8 * MS), random);
  }

  @Test
  void aFitThatCannotBeSolvedGivesNoEnergy() {
    EnergyAttribution<String> attribution = new Recording().attribution(Recording.AMPLE_BYTES);
    for (int tick = 0; tick < 50; tick++) {
      Stretch work =
          Stretch.solid(tick * 100_000_000L, tick * 100_000_000L + 1_000_000L * (1 + tick));
      // As in a damaged trace: two loads that are busy alike, and beyond all measure.
      Stretch absurd = new Stretch(work.startNs(), work.endNs(), 1L << 55);
      attribution.work("a", absurd);
      attribution.work("b", absurd);
      attribution.busy(work);
      attribution.sample(
          new SensorSample(
              Script.GPU, work.startNs(), Quantity.ENERGY, 10.0 * tick + 0.1 * tick * tick));
    }
    assertThat(attribution.finish().absentBecause())
        .isEqualTo("the readings could not be fitted to the work");
  }
}
