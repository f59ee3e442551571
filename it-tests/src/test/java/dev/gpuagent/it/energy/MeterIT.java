package dev.gpuagent.it.energy;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeterIT {
  private static final double BOARD_NS = 200.0 * Board.KERNEL_NS;
  private static final Reading NOTHING = new Reading(Double.NaN, Double.NaN, Double.NaN);

  private record Reading(double gpuNs, double joules, double watts) {}

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"'', ''", "nvml no-counter, ''", "'', cupti=off"})
  void aMeterReadsItsOwnDevices(String sensor, String option) {
    Map<String, Reading> readings = read(metering(sensor).agent(option));

    assertReading(readings.get("first"), Board.HOT_WATTS);
    assertReading(readings.get("second"), Board.COOL_WATTS);
    assertReading(readings.get("both"), Board.HOT_WATTS, Board.COOL_WATTS);
    assertReading(readings.get("all"), Board.HOT_WATTS, Board.COOL_WATTS);
    assertThat(readings.get("resting").gpuNs).isZero();
    assertThat(readings.get("resting").watts).isCloseTo(Board.IDLE_WATTS, withinPercentage(25));
    assertThat(readings.get("latecomer").gpuNs)
        .as("without the work queued before it")
        .isCloseTo(10.0 * Board.KERNEL_NS, withinPercentage(1));
    assertThat(readings.get("unknown")).isEqualTo(NOTHING);
    assertThat(readings.get("early").gpuNs).isCloseTo(2.5 * BOARD_NS, withinPercentage(1));
    assertThat(readings.get("early").joules).as("from before the sensors were read").isNaN();
  }

  @ParameterizedTest
  @CsvSource({"nvml absent, ''", "'', energy=off"})
  void withoutASensorItGivesTimeAlone(String sensor, String option) {
    assertThat(read(metering(sensor).agent(option)))
        .containsEntry("first", new Reading(BOARD_NS, Double.NaN, Double.NaN));
  }

  @Test
  void whenOperationsAreLostItGivesNoTime() {
    Reading reading = read(metering("cupti drop 50").agent()).get("first");

    assertThat(reading.gpuNs).isNaN();
  }

  @Test
  void withoutTheAgentOrWhileItIsPausedItMeasuresNothing() {
    assertThat(read(metering("")).values()).hasSize(8).containsOnly(NOTHING);
    assertThat(read(metering("").agent("paused")).values()).hasSize(8).containsOnly(NOTHING);
  }

  @Test
  void theExampleRunsWithoutTheAgent() {
    Result result = Launch.example(folder, "MeteredNBody").run().succeeded();

    assertThat(result.out())
        .contains("epoch 3: GPU time not measured, energy not measured, mean power not measured");
  }

  private Launch metering(String scenario) {
    return new Launch(folder, Metering.class).onStandIn(Board.SCENARIO, "devices 2", scenario);
  }

  private static Map<String, Reading> read(Launch launch) {
    return launch
        .run()
        .succeeded()
        .out()
        .lines()
        .map(line -> line.split(" "))
        .collect(
            toMap(
                cells -> cells[0],
                cells ->
                    new Reading(
                        Double.parseDouble(cells[1]),
                        Double.parseDouble(cells[2]),
                        Double.parseDouble(cells[3]))));
  }

  /** Goes by the joules above idle, which do not depend on how long the boards had to wait. */
  private static void assertReading(Reading reading, double... wattsByBoard) {
    double seconds = reading.joules / reading.watts;
    double aboveIdle = Arrays.stream(wattsByBoard).map(watts -> watts - Board.IDLE_WATTS).sum();

    assertThat(reading.gpuNs).isCloseTo(wattsByBoard.length * BOARD_NS, withinPercentage(1));
    assertThat(reading.joules - wattsByBoard.length * Board.IDLE_WATTS * seconds)
        .isCloseTo(aboveIdle * BOARD_NS / 1e9, withinPercentage(15));
  }
}
