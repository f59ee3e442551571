package dev.gpuagent.backends.sensors;

import static dev.gpuagent.model.Quantity.AVERAGE_POWER;
import static dev.gpuagent.model.Quantity.ENERGY;
import static dev.gpuagent.model.Quantity.INSTANT_POWER;
import static dev.gpuagent.model.Quantity.MEMORY_USED;
import static dev.gpuagent.model.Quantity.OTHER_PROCESSES;
import static dev.gpuagent.model.Quantity.THROTTLE_REASONS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuagent.model.Quantity;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NvmlSensorTest {
  private static final long MS = 1_000_000;
  private static final String COUNTER = "nvmlDeviceGetTotalEnergyConsumption";
  private static final String FIELDS = "nvmlDeviceGetFieldValues";
  private static final String PROCESSES = "nvmlDeviceGetComputeRunningProcesses_v3";

  private final FakeNvml nvml = new FakeNvml();

  @Test
  void readingsComeInTheirQuantitysUnit() throws SensorException {
    nvml.gives(COUNTER, 5_000_000_250L);
    nvml.gives("nvmlDeviceGetMemoryInfo_v2", 0, 80L << 30, 1L << 30, 69L << 30, 10L << 30);
    instantField(Nvml.SUCCESS, 412_125);
    Sensor sensor = open();

    assertThat(sensor.quantities())
        .containsExactly(ENERGY, INSTANT_POWER, AVERAGE_POWER, MEMORY_USED);
    assertThat(sensor.read(ENERGY)).isEqualTo(5_000_000.25);
    assertThat(sensor.read(INSTANT_POWER)).isEqualTo(412.125);
    assertThat(sensor.read(AVERAGE_POWER)).isEqualTo(250.5);
    assertThat(sensor.read(MEMORY_USED)).isEqualTo(10L << 30);
  }

  @ParameterizedTest
  @CsvSource({
    "4, Tesla P100,          INSTANT_POWER,  20,  10,    0",
    "6, Tesla T4,            INSTANT_POWER, 100, 100,    0",
    "7, NVIDIA A100-SXM4,    INSTANT_POWER, 100,  25, 1000",
    "7, NVIDIA RTX A1000,    AVERAGE_POWER, 100, 100, 1000",
    "9, NVIDIA H100,         AVERAGE_POWER, 100,  25, 1000",
    "99, NVIDIA of tomorrow, AVERAGE_POWER, 100,   0, 1000"
  })
  void whatPowerUsageMeansDependsOnTheBoard(
      int architecture, String name, Quantity meaning, long tickMs, long instantMs, long averageMs)
      throws SensorException {
    nvml.gives("nvmlDeviceGetArchitecture", architecture);
    nvml.givesText("nvmlDeviceGetName", name);
    Sensor sensor = open();

    assertThat(sensor.quantities()).containsExactly(meaning);
    assertThat(sensor.cadence())
        .isEqualTo(new Sensor.Cadence(tickMs * MS, instantMs * MS, averageMs * MS));
  }

  @Test
  void aFieldHasAStatusOfItsOwn() throws SensorException {
    instantField(Nvml.NOT_SUPPORTED, 412_125);

    assertThat(open().quantities()).containsExactly(AVERAGE_POWER);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aPassingFailureAtTheStartCostsNoQuantity(int failures) throws SensorException {
    nvml.gives(COUNTER, 1L);
    instantField(Nvml.SUCCESS, 1);
    for (String function : new String[] {COUNTER, FIELDS, "nvmlDeviceGetPowerUsage"}) {
      ToIntFunction<Object[]> sound = nvml.functions.get(function);
      int[] calls = {0};
      nvml.functions.put(function, a -> calls[0]++ < failures ? 999 : sound.applyAsInt(a));
    }

    assertThat(open().quantities()).containsExactly(ENERGY, INSTANT_POWER, AVERAGE_POWER);
  }

  @Test
  void zeroWattsAreNoReading() throws SensorException {
    Sensor sensor = open();
    nvml.gives("nvmlDeviceGetPowerUsage", 0);

    assertThatThrownBy(() -> sensor.read(AVERAGE_POWER)).isInstanceOf(SensorException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Event", "Throttle"})
  void throttleReasonsAreFoundUnderEitherName(String word) throws SensorException {
    nvml.gives("nvmlDeviceGetCurrentClocks" + word + "Reasons", 4L);

    assertThat(open().read(THROTTLE_REASONS)).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({"0, 0, 0", "1, 0, 0", "3, 0, 2", "50, 7, 49"})
  void allProcessesButOneAreOthers(int listed, int status, int others) throws SensorException {
    nvml.functions.put(
        PROCESSES,
        arguments -> {
          ((int[]) arguments[1])[0] = listed;
          return status;
        });

    assertThat(open().read(OTHER_PROCESSES)).isEqualTo(others);
  }

  @Test
  void withoutEnergyOrPowerItSaysWhy() {
    nvml.returns(COUNTER, 4);
    nvml.returns("nvmlDeviceGetPowerUsage", 4);

    assertThatThrownBy(this::open)
        .hasMessage(
            "the GPU reports neither energy nor power (" + COUNTER + " failed: no permission)");
  }

  private void instantField(int status, int milliwatts) {
    nvml.gives(FIELDS, 186, 0, 0, 0, 0, 0, 1, status, milliwatts, -1);
  }

  private Sensor open() throws SensorException {
    return new NvmlSensor(nvml, 1);
  }
}
