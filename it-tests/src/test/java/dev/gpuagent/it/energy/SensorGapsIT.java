package dev.gpuagent.it.energy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.service.Http;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A gap in a sensor costs that gap, which is stated, and no more. */
class SensorGapsIT {
  /** They outlast the four seconds after which the sensor fails. */
  private static final int SECONDS = 6;

  private static final double HOT_JOULES = SECONDS * Board.HOT_WATTS;

  private record Seen(double meterJoules, double liveJoules, Report report) {
    Report.Device device() {
      return report.devices().get(0);
    }
  }

  @TempDir Path folder;

  @Test
  void aResetOfTheCounterCostsItsTick() {
    Seen seen = run("nvml counter-reset 4", 0.95 * HOT_JOULES);

    assertThat(seen.report.named("hot").get(0).energyJ())
        .isCloseTo(HOT_JOULES, withinPercentage(5));
    assertThat(seen.meterJoules).isCloseTo(HOT_JOULES, withinPercentage(5));
    assertThat(seen.device().energyNotes()).contains("the energy counter was reset or jumped");
    assertThat(gapSeconds(seen.device())).isBetween(0.05, 0.05 * SECONDS);
  }

  @Test
  void aSensorThatIsLostKeepsWhatItMeasured() {
    Seen seen = run("nvml fail 4", Board.HOT_WATTS / 2);
    Report.Site hot = seen.report.named("hot").get(0);

    assertThat(hot.energyJ() + gapSeconds(seen.device()) * Board.HOT_WATTS)
        .isCloseTo(HOT_JOULES, withinPercentage(5));
    assertThat(hot.energyJ() + hot.energyErrorJ()).isGreaterThan(HOT_JOULES);
    assertThat(seen.liveJoules).isCloseTo(seen.device().energyJ(), withinPercentage(0.01));
    assertThat(seen.device().energyNotes()).anyMatch(note -> note.endsWith("the GPU is lost"));
    assertThat(seen.meterJoules).as("a meter cannot state so long a gap").isNaN();
  }

  static double gapSeconds(Report.Device device) {
    Matcher note =
        Pattern.compile("not measured: ([\\d.]+) s in all")
            .matcher(device.energyNotes().toString());
    assertThat(note.find()).as("a gap is among %s", device.energyNotes()).isTrue();
    return Double.parseDouble(note.group(1));
  }

  private Seen run(String fault, double leastLiveJoules) {
    int port = Http.freePort();
    Launch launch =
        new Launch(folder, Steady.class, SECONDS)
            .agent("prometheus=" + port)
            .onStandIn(Board.SCENARIO, fault);
    try (Running program = launch.start().awaitOutput(" J\n")) {
      program.await("the joules among the metrics", () -> liveJoules(port) > leastLiveJoules);
      double live = liveJoules(port);
      Result result = program.finish().succeeded();
      Seen seen =
          new Seen(
              Double.parseDouble(result.out().replace("J", "")), live, Report.in(folder).exact());
      EnergyChecks.assertBalanced(seen.report);
      assertThat(result.err().replaceAll("\\s+", " ")).contains(seen.device().energyNotes());
      assertThat(live).isLessThan(1.0001 * seen.device().energyJ());
      return seen;
    }
  }

  private static double liveJoules(int port) {
    return Http.get(port, "/metrics")
        .lines()
        .filter(line -> line.startsWith("hw_energy_joules_total"))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }
}
