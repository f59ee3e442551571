package dev.gpuagent.it.energy;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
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
    Report report = EnergyChecks.read(folder);

    EnergyChecks.assertBalanced(report);
    Map<String, Double> truth = trueJoules();
    double all = truth.values().stream().mapToDouble(Double::doubleValue).sum();
    assertThat(report.sites().stream().filter(site -> truth.get(site.name()) >= all / 10))
        .hasSizeGreaterThan(1)
        .allSatisfy(site -> EnergyChecks.assertJoules(site, truth.get(site.name())));
  }

  @Test
  void kernelsThatRunInTurnAreKnownWellTogether() {
    String summary =
        new Launch(folder, Loop.class, 2000)
            .agent()
            .onStandIn("kernel hot 1300 600", "kernel cool 900 150", "nvml noise 1")
            .run()
            .succeeded()
            .err();
    JsonObject json =
        JsonParser.parseString(
                Command.gpuagent(folder, "report", Launch.TRACE, "--format", "json")
                    .run()
                    .succeeded()
                    .out())
            .getAsJsonObject();
    double truth = trueJoules().values().stream().mapToDouble(Double::doubleValue).sum();

    assertThat(json.getAsJsonArray("energy_groups")).hasSize(1);
    JsonObject group = json.getAsJsonArray("energy_groups").get(0).getAsJsonObject();
    assertThat(group.getAsJsonArray("sites"))
        .map(site -> site.getAsJsonObject().get("name").getAsString())
        .containsExactly("hot", "cool");
    JsonObject groups = json.getAsJsonObject("groups");
    for (JsonElement whole :
        List.of(
            group, groups.getAsJsonArray("range").get(0), groups.getAsJsonArray("caller").get(0))) {
      double error = whole.getAsJsonObject().get("energy_error_j").getAsDouble();
      assertThat(error).isLessThan(0.1 * truth);
      assertThat(whole.getAsJsonObject().get("energy_j").getAsDouble())
          .isCloseTo(truth, within(Math.min(error, 0.05 * truth)));
    }
    assertThat(EnergyChecks.read(folder).sites())
        .allMatch(site -> site.energyErrorJ() > 0.15 * site.energyJ());
    assertThat(summary).containsPattern("J \\+-\\d% for hot \\+ cool together");
  }

  @Test
  void noWattsAreAboveTheBoardsLimit() {
    new Launch(folder, Loop.class, 5)
        .agent()
        .onStandIn("kernel hot 10000 690", "kernel cool 10000 690", "nvml counter-scale 2")
        .run()
        .succeeded();

    Report report = EnergyChecks.read(folder);
    EnergyChecks.assertBalanced(report);
    assertThat(report.sites())
        .hasSize(2)
        .allSatisfy(
            site -> assertThat(site.energyJ() * 1e9 / site.gpuNs()).isBetween(0.0, 700.001));
    assertThat(report.sites()).anyMatch(site -> site.energyJ() * 1e9 / site.gpuNs() > 699);
  }

  private Map<String, Double> trueJoules() {
    return Project.read(folder.resolve("ledger.tsv"))
        .lines()
        .map(line -> line.split("\t"))
        .filter(row -> row[0].equals("op"))
        .collect(toMap(row -> row[3], row -> Double.parseDouble(row[7])));
  }
}
