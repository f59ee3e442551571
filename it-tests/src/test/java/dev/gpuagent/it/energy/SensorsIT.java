package dev.gpuagent.it.energy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sensors that work, well or badly. */
class SensorsIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "'', energy counter",
    "nvml no-counter, instant power",
    "nvml no-counter; nvml no-instant, average power",
    "nvml no-counter; nvml no-instant; nvml architecture 4; nvml tick 20; nvml average 20, instant power",
    "nvml tick 10, energy counter",
    "nvml flaky 3, energy counter"
  })
  void theBestReadingThatTheSensorOffersIsUsed(String sensor, String source) {
    run(6, sensor.replace("; ", "\n"));
    Report report = EnergyChecks.read(folder);

    assertThat(report.devices().get(0).energySource()).isEqualTo(source);
    EnergyChecks.assertTruePowers(report);
  }

  @Test
  void anotherProcessIsFlaggedAndTheErrorAllowsForIt() {
    run(5, "other-process 100");
    Report report = EnergyChecks.read(folder);

    EnergyChecks.assertBalanced(report);
    assertThat(report.devices().get(0).energyNotes()).anyMatch(n -> n.startsWith("other process"));
    assertThat(text()).contains("note: other processes used the device");
    assertCovered(report, "hot", Board.HOT_WATTS);
    assertCovered(report, "cool", Board.COOL_WATTS);
  }

  @Test
  void aCounterThatDisagreesWithPowerIsFlaggedAndTheErrorAllowsForIt() {
    run(5, "nvml counter-scale 0.6");
    Report report = EnergyChecks.read(folder);

    EnergyChecks.assertBalanced(report);
    assertThat(report.devices().get(0).energyNotes())
        .anyMatch(note -> note.contains("disagrees with the power readings"));
    assertThat(text()).contains("note: the energy counter");
    EnergyChecks.assertPower(report, "hot", 0.6 * Board.HOT_WATTS);
    Report.Site hot = report.named("hot").get(0);
    assertThat(hot.energyErrorJ()).isGreaterThan(hot.energyJ() / 2);
  }

  @Test
  void aClockThatIsHeldDownIsAFinding() {
    run(5, "nvml throttle 0");

    assertThat(Report.in(folder).findings())
        .filteredOn(finding -> finding.rule().equals("throttled"))
        .isNotEmpty()
        .allSatisfy(
            finding -> {
              assertThat(finding.site()).contains("Board.launch");
              assertThat(finding.evidence()).contains("its power limit");
            });
  }

  private String text() {
    return Command.gpuagent(folder, "report", Launch.TRACE, "--all").run().succeeded().out();
  }

  private void run(int rounds, String sensor) {
    new Launch(folder, Rounds.class, rounds)
        .agent()
        .onStandIn(Board.SCENARIO, sensor)
        .run()
        .succeeded();
  }

  private static void assertCovered(Report report, String kernel, double watts) {
    Report.Site site = report.named(kernel).get(0);
    assertThat(Math.abs(site.energyJ() - watts * site.gpuNs() / 1e9))
        .as("how far %s is off", site)
        .isLessThanOrEqualTo(site.energyErrorJ());
  }
}
