package dev.gpuagent.backends.sensors;

import static dev.gpuagent.backends.sensors.FakeNvml.GPU_UUID;
import static dev.gpuagent.backends.sensors.FakeNvml.PCI_ADDRESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuagent.backends.doctor.Checkup;
import dev.gpuagent.model.Device;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NvmlDriverTest {
  private static final UUID STRANGER = new UUID(1, 2);

  private final FakeNvml nvml = new FakeNvml();
  private final NvmlDriver driver = new NvmlDriver(() -> nvml);

  @ParameterizedTest
  @CsvSource({"NVIDIA Corporation, GPU, true", "NVIDIA, CPU, false", "Intel, GPU, false"})
  void itServesNvidiasGpus(String vendor, String type, boolean served) {
    Device device = new Device(0, "", vendor, null, null, null, Map.of(Device.TYPE, type));

    assertThat(driver.serves(device)).isEqualTo(served);
    assertThat(nvml.calls).isEmpty();
  }

  @Test
  void eitherNameFindsTheBoardAndTheLibraryStartsAndStopsOnce() throws SensorException {
    driver.open(gpu(GPU_UUID, null));
    driver.open(gpu(null, PCI_ADDRESS));
    driver.open(gpu(STRANGER, PCI_ADDRESS));
    driver.close();
    driver.close();

    assertThat(nvml.calls).containsOnlyOnce("nvmlInit_v2", "nvmlShutdown").endsWith("nvmlShutdown");
  }

  @Test
  void aDeviceIsNeverGuessed() {
    for (Device device : List.of(gpu(null, null), gpu(STRANGER, "0000:01:00.0"))) {
      assertThatThrownBy(() -> driver.open(device)).hasMessageStartingWith("NVML knows no GPU");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "nvmlDeviceGetMigMode, 1, a MIG instance",
    "nvmlDeviceGetVirtualizationMode, 2, a vGPU"
  })
  void partOfABoardHasNoSensor(String function, int mode, String part) {
    nvml.gives(function, mode);

    assertThatThrownBy(() -> driver.open(gpu(GPU_UUID, null))).hasMessageStartingWith(part);
  }

  @Test
  void aLibraryThatDidNotStartIsNotStopped() {
    nvml.returns("nvmlInit_v2", 9);

    assertThat(check())
        .containsExactly("NVML missing nvmlInit_v2 failed: the NVIDIA driver is not loaded");
    assertThat(nvml.calls).containsExactly("nvmlInit_v2");
  }

  @Test
  void theCheckGoesOnPastALostGpu() {
    nvml.gives("nvmlDeviceGetCount_v2", 2);
    nvml.functions.put("nvmlDeviceGetHandleByIndex_v2", a -> a[0].equals(0) ? 15 : Nvml.SUCCESS);
    nvml.givesText("nvmlDeviceGetName", "H100");
    nvml.givesText("nvmlSystemGetDriverVersion", "570");

    assertThat(check())
        .containsExactly(
            "NVML missing GPU 0: nvmlDeviceGetHandleByIndex_v2 failed: the GPU is lost",
            "NVML found H100, driver 570: average power");
    assertThat(nvml.calls).endsWith("nvmlShutdown");
  }

  private Stream<String> check() {
    StringWriter text = new StringWriter();
    new SensorCheck(new Checkup(new PrintWriter(text))).nvml(driver);
    return text.toString().replaceAll(" +", " ").lines().filter(line -> line.startsWith("NVML"));
  }

  private static Device gpu(@Nullable UUID uuid, @Nullable String pciAddress) {
    return new Device(0, "H100", "NVIDIA", null, uuid, pciAddress, Map.of());
  }
}
