package dev.gpuagent.it.energy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each device gets its own board's sensor, though NVML lists the boards in another order. */
class MatchingIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"2, 0, 1", "3, 2, 0"})
  void cudaDevicesAreFoundWhateverTheirOrdinals(int boards, int first, int second) {
    new Launch(folder, TwoBoards.class)
        .agent()
        .onStandIn(Board.SCENARIO, "devices " + boards)
        .environment("CUDA_VISIBLE_DEVICES", first + "," + second)
        .run()
        .succeeded();
    Report report = EnergyChecks.read(folder);

    assertThat(report.devices())
        .extracting(Report.Device::name)
        .containsExactly("Stand-in GPU " + first, "Stand-in GPU " + second);
    EnergyChecks.assertTruePowers(report);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"cl_khr_device_uuid", "cl_khr_pci_bus_info", "cl_nv_device_attribute_query"})
  void anOpenClDeviceIsFoundByItsUuidOrItsPciAddress(String extension) {
    Result result = meteredNBodyAsBoardOne(extension, "devices 2");
    Report report = EnergyChecks.read(folder);

    // The board knows nothing of PoCL's work, and stays idle.
    EnergyChecks.assertBalanced(report);
    EnergyChecks.assertPower(report, "accelerate", Board.IDLE_WATTS);
    assertThat(result.out())
        .containsPattern("epoch 3: GPU time [\\d.]+ ms, energy [\\d.]+ J, mean power \\d+ W");
    assertThat(report.groups().get("range"))
        .hasSize(2)
        .allSatisfy(range -> assertThat(range.energyJ()).isPositive());
  }

  @Test
  void aDeviceThatNvmlDoesNotKnowIsNotTakenForTheOnlyOneThatItDoes() {
    meteredNBodyAsBoardOne("cl_khr_device_uuid cl_khr_pci_bus_info", "devices 1");

    assertThat(Report.in(folder).devices().get(0).energyNotes())
        .containsExactly("NVML knows no GPU with this device's UUID or PCI address");
  }

  private Result meteredNBodyAsBoardOne(String extensions, String boards) {
    Path layer = folder.resolve("libdisguise.so");
    new Command(
            Project.ROOT, "gcc", "-shared", "-fPIC", "it-tests/src/test/c/disguise.c", "-o", layer)
        .run()
        .succeeded();
    return Launch.example(folder, "MeteredNBody")
        .agent()
        .onStandIn(Board.SCENARIO, boards)
        .environment("OPENCL_LAYERS", layer)
        .environment("DISGUISE", extensions)
        .run()
        .succeeded();
  }
}
