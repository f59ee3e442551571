package dev.gpuagent.analysis.energy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AccuracyTest {
  private static final int RUNS = 20;
  private static final int FIRST_RUNS = 3;
  private static final Map<Scenario, List<Run>> FITTED = new EnumMap<>(Scenario.class);

  /** Only the first few of a scenario keep their operations, which take much memory. */
  private record Run(Recording recording, DeviceEnergy<String> energy) {}

  @ParameterizedTest
  @EnumSource
  void theStatedErrorCoversTheTruthAndTheSharesAddUp(Scenario scenario) {
    int sites = 0;
    int covered = 0;
    for (Run run : runs(scenario)) {
      EnergyChecks.assertBalanced(run.energy);
      sites += run.recording.truth.size();
      covered +=
          run.recording.truth.keySet().stream()
              .filter(s -> run.recording.covers(run.energy, s))
              .count();
    }

    assertThat((double) covered / sites).isGreaterThanOrEqualTo(0.9);
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"DRIFT", "INPUT_DEPENDENT", "FIXED_RATIO", "ONE_SECOND"})
  void majorSitesAreWithinFivePercentAndSaySoWhereSharingByTimeIsNot(Scenario scenario) {
    List<Run> runs = runs(scenario).subList(0, FIRST_RUNS);
    for (Run run : runs) {
      assertThat(run.recording.worstError(run.energy)).isLessThan(0.05);
      assertThat(run.recording.majorSites().stream().map(run.energy.shares()::get))
          .allMatch(share -> share.errorJoules() < 0.15 * share.joules());
    }
    assertThat(runs.stream().map(Run::recording))
        .anyMatch(run -> run.worstError(run.shareByTime()) > 0.15);
  }

  @Test
  void theSumOfKernelsInTurnIsWithinFivePercentAndItsErrorCoversTheTruth() {
    int covered = 0;
    for (Run run : runs(Scenario.FIXED_RATIO)) {
      EnergyShare sum =
          run.energy.shares().values().stream().reduce(EnergyShare::plus).orElseThrow();
      double truth = run.recording.truth.values().stream().mapToDouble(Double::doubleValue).sum();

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

  /** The tests share the fits, which take nearly all of their time. */
  private static List<Run> runs(Scenario scenario) {
    return FITTED.computeIfAbsent(
        scenario,
        unused -> IntStream.range(0, RUNS).mapToObj(seed -> run(scenario, seed)).toList());
  }

  private static Run run(Scenario scenario, int seed) {
    Recording recording = scenario.record(seed);
    DeviceEnergy<String> energy = recording.attribute();
    if (seed >= FIRST_RUNS) {
      recording.ops.clear();
    }
    return new Run(recording, energy);
  }
}
