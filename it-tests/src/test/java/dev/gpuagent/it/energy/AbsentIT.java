package dev.gpuagent.it.energy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where energy cannot be measured it is absent with the reason, and timing goes on. */
class AbsentIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "nvml absent           | ''         | management library, cannot be loaded",
        "nvml error 18         | ''         | the library and the driver differ in version",
        "virtualization vgpu   | ''         | a vGPU has no power sensor",
        "virtualization vgpu   | cupti=off  | a vGPU has no power sensor",
        "mig                   | ''         | a MIG instance has no power sensor",
        "nvml fail 0           | ''         | the GPU is lost",
        "nvml flaky 1          | ''         | the GPU reports neither energy nor power",
        "''                    | energy=off | it was turned off with energy=off"
      })
  void aGpuWithoutASensor(String scenario, String option, String reason) {
    Result result =
        new Launch(folder, Rounds.class, 1)
            .agent(option)
            .onStandIn(Board.SCENARIO, scenario)
            .run()
            .succeeded();

    assertThat(assertAbsent(result, reason).count("hot")).isEqualTo(Rounds.HOT_LAUNCHES);
  }

  @Test
  void aCpuDevice() {
    Result result = Launch.example(folder, "MeteredNBody").agent().run().succeeded();

    assertAbsent(result, "the device is a CPU");
    assertThat(result.out())
        .containsPattern("epoch 3: GPU time [\\d.]+ ms, energy not measured, mean power not");
  }

  private Report assertAbsent(Result result, String reason) {
    Report report = Report.in(folder).whole();
    Report.Device device = report.devices().get(0);
    assertThat(new Double[] {device.energyJ(), device.idleJ(), device.otherJ()})
        .containsOnlyNulls();
    assertThat(device.energyNotes()).singleElement().asString().contains(reason);
    assertThat(report.sites())
        .isNotEmpty()
        .allMatch(site -> site.gpuNs() > 0 && site.energyJ() == null);
    assertThat(result.err().replaceAll("\\s+", " "))
        .contains("no energy: " + device.energyNotes().get(0));
    assertThat(
            Perfetto.rows(
                folder.resolve(Launch.TRACE),
                "select category, extract_arg(arg_set_id, 'debug.reason') as reason from slice"
                    + " where category = 'energy' or category = 'sensor' and reason is not null"))
        .containsExactly("sensor\t" + device.energyNotes().get(0));
    return report;
  }
}
