package dev.gpuagent.analysis.energy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AccuracyTest {
  private static final int RUNS = 20;

  @ParameterizedTest
  @EnumSource
  void theStatedErrorCoversTheTruthAndTheSharesAddUp(Scenario scenario) {
    int sites = 0;
    int covered = 0;
    for (int seed = 0; seed < RUNS; seed++) {
      Recording recording = scenario.record(seed);
      DeviceEnergy<String> energy = recording.attribute();
      EnergyChecks.assertBalanced(energy);
      sites += recording.truth.size();
      covered += recording.truth.keySet().stream().filter(s -> recording.covers(energy, s)).count();
    }
    assertThat((double) covered / sites).isGreaterThanOrEqualTo(0.9);
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"DRIFT", "INPUT_DEPENDENT", "FIXED_RATIO", "ONE_SECOND"})
  void majorSitesAreWithinFivePercentAndSaySoWhereSharingByTimeIsNot(Scenario scenario) {
    Recording[] recordings =
        IntStream.range(0, 3).mapToObj(scenario::record).toArray(Recording[]::new);
    for (Recording recording : recordings) {
      DeviceEnergy<String> energy = recording.attribute();
      assertThat(recording.worstError(energy)).isLessThan(0.05);
      assertThat(recording.majorSites().stream().map(energy.shares()::get))
          .allMatch(share -> share.errorJoules() < 0.15 * share.joules());
    }
    assertThat(recordings).anyMatch(run -> run.worstError(run.shareByTime()) > 0.15);
  }

  @Test
  void theSumOfKernelsInTurnIsWithinFivePercentAndItsErrorCoversTheTruth() {
    int covered = 0;
    for (int seed = 0; seed < RUNS; seed++) {
      Recording recording = Scenario.FIXED_RATIO.record(seed);
      EnergyShare sum =
          recording.attribute().shares().values().stream().reduce(EnergyShare::plus).orElseThrow();
      double truth = recording.truth.values().stream().mapToDouble(Double::doubleValue).sum();

      assertThat(sum.joules()).isCloseTo(truth, withinPercentage(5));
      assertThat(sum.errorJoules()).isLessThan(0.05 * truth).isLessThan(sum.addedErrorJoules() / 2);
      covered += Math.abs(sum.joules() - truth) <= sum.errorJoules() ? 1 : 0;
    }
    assertThat(covered).isGreaterThanOrEqualTo(RUNS - 1);
  }

  @ParameterizedTest
  @EnumSource
  @EnabledIfEnvironmentVariable(named = RealTrace.FOLDER_VARIABLE, matches = ".+")
  void realKernelsAreWithinSevenPercentOfAnExternalMeter(RealTrace trace) throws IOException {
    Recording recording = trace.read();
    DeviceEnergy<String> energy = recording.attribute();

    EnergyChecks.assertBalanced(energy);
    assertThat(energy.shares().get(RealTrace.SITE).joules())
        .isCloseTo(recording.truth.get(RealTrace.SITE), withinPercentage(7));
    assertThat(recording.worstError(recording.shareByTime())).isGreaterThan(0.25);
  }
}
