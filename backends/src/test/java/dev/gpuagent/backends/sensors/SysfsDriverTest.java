package dev.gpuagent.backends.sensors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.Quantity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The files and units are those of the kernel's ABI documents for powercap, i915 and xe, and of
 * amdgpu's.
 */
class SysfsDriverTest {
  private static final Device CPU =
      new Device(0, "cpu", "any", null, null, null, Map.of(Device.TYPE, "CPU"));
  private static final Device GPU =
      new Device(1, "gpu", "any", null, null, "0000:83:00.0", Map.of());
  private static final String HWMON = "bus/pci/devices/0000:83:00.0/hwmon/";
  private static final String RAPL = "class/powercap/intel-rapl";

  @TempDir Path root;

  @Test
  void addsThePackagesAloneAcrossAWrap() throws Exception {
    Map.of(
            ":0",
            "package-0",
            ":1",
            "package-1",
            ":0:0",
            "core",
            ":2",
            "psys",
            "-mmio:0",
            "package-0")
        .forEach(
            (zone, name) ->
                write(
                    RAPL + zone,
                    "name=" + name,
                    "energy_uj=9000000",
                    "max_energy_range_uj=10000000"));
    Sensor sensor = open(CPU);
    for (String zone : List.of(":0:0", ":2", "-mmio:0", ":1")) {
      write(RAPL + zone, "energy_uj=9250000");
    }
    write(RAPL + ":0", "energy_uj=2000000");
    assertThat(sensor.read(Quantity.ENERGY)).isEqualTo(3.25);
    write(RAPL + ":0", "energy_uj=1000000");
    assertThat(sensor.read(Quantity.ENERGY)).isEqualTo(12.25);
  }

  @ParameterizedTest
  @CsvSource({"5000000, 2", "7000000, 4"})
  void diesThatShowOneCounterCountOnce(long secondDie, double joules) throws Exception {
    List<String> names =
        List.of("package-0-die-0", "package-0-die-1", "package-1-die-0", "package-1-die-1");
    LongConsumer count =
        more -> {
          for (int zone = 0; zone < names.size(); zone++) {
            long microjoules = (zone % 2 == 0 ? 5_000_000 : secondDie) + more;
            write(
                RAPL + ":" + zone,
                "name=" + names.get(zone),
                "energy_uj=" + microjoules,
                "max_energy_range_uj=10000000");
          }
        };
    count.accept(0);
    Sensor sensor = open(CPU);
    count.accept(1_000_000);

    assertThat(sensor.read(Quantity.ENERGY)).isEqualTo(joules);
  }

  @Test
  void readsAmdsUnits() throws Exception {
    write(
        HWMON + "hwmon3",
        "name=amdgpu",
        "power1_average=213500000",
        "power1_input=",
        "temp1_input=61000",
        "freq1_input=2400000000",
        "freq2_input=1250000000");
    Sensor sensor = open(GPU);
    Map<Quantity, Double> values = new HashMap<>();
    for (Quantity quantity : sensor.quantities()) {
      values.put(quantity, sensor.read(quantity));
    }
    assertThat(values)
        .isEqualTo(
            Map.of(
                Quantity.AVERAGE_POWER,
                213.5,
                Quantity.TEMPERATURE,
                61.0,
                Quantity.CORE_CLOCK,
                2400.0,
                Quantity.MEMORY_CLOCK,
                1250.0));
  }

  @ParameterizedTest
  @CsvSource({"i915, energy1_input", "xe, energy1_input", "xe, energy2_input"})
  void readsIntelsWholeCard(String driver, String file) throws Exception {
    write(HWMON + "hwmon1", "name=i915_gt0", "energy1_input=1");
    write(HWMON + "hwmon2", "name=" + driver, "energy2_input=2", file + "=5500000");
    assertThat(open(GPU).read(Quantity.ENERGY)).isEqualTo(5.5);
  }

  @Test
  void saysWhatIsMissing() {
    assertThat(List.of(CPU, GPU)).noneMatch(new SysfsDriver(root)::serves);
    write(HWMON + "hwmon0", "name=nouveau");
    assertThatThrownBy(() -> open(GPU))
        .hasMessageEndingWith("hwmon has no sensor of amdgpu, i915 or xe");
    write(HWMON + "hwmon0", "name=amdgpu", "temp1_input=1");
    assertThatThrownBy(() -> open(GPU)).hasMessageEndingWith("hwmon0 has neither energy nor power");
    write(HWMON + "hwmon0", "power1_input=many");
    assertThatThrownBy(() -> open(GPU)).hasMessageEndingWith("power1_input holds no number");
    write(RAPL + ":0", "name=psys");
    assertThatThrownBy(() -> open(CPU)).hasMessageEndingWith("has no zone for a CPU package");
    write(RAPL + ":0", "name=package-0");
    assertThatThrownBy(() -> open(CPU)).hasMessageContaining("max_energy_range_uj cannot be read");
  }

  private Sensor open(Device device) throws SensorException {
    SysfsDriver driver = new SysfsDriver(root);
    assertThat(driver.serves(device)).isTrue();
    return driver.open(device);
  }

  private void write(String folder, String... files) {
    try {
      for (String file : files) {
        String[] parts = file.split("=", -1);
        Files.writeString(
            Files.createDirectories(root.resolve(folder)).resolve(parts[0]), parts[1] + "\n");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
