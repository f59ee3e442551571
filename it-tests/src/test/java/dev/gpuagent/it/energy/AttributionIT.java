package dev.gpuagent.it.energy;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AttributionIT {
  private static final long SEED = 1;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", "nvml noise 1; nvml lag 40; nvml window 25; nvml no-counter"})
  void kernelsInAShiftingMixGetTheEnergyThatTheyDrew(String sensor) {
    new Launch(folder, ShiftingMix.class, SEED, 10)
        .agent()
        .onStandIn(ShiftingMix.scenario(SEED), sensor.replace("; ", "\n"))
        .run()
        .succeeded();
    Report report = Books.read(folder);

    Books.assertBalanced(report);
    Map<String, Double> truth = trueJoules();
    double all = truth.values().stream().mapToDouble(Double::doubleValue).sum();
    assertThat(report.sites().stream().filter(site -> truth.get(site.name()) >= all / 10))
        .hasSizeGreaterThan(1)
        .allSatisfy(site -> Books.assertJoules(site, truth.get(site.name())));
  }

  private Map<String, Double> trueJoules() {
    return Project.read(folder.resolve("ledger.tsv"))
        .lines()
        .map(line -> line.split("\t"))
        .filter(row -> row[0].equals("op"))
        .collect(toMap(row -> row[3], row -> Double.parseDouble(row[7])));
  }
}
