package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.PowerIntegrator;
import dev.gpuagent.model.Quantity;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.IntStream;

/** One GPU's readings. Support differs by model, driver and system, so each is tried first. */
final class NvmlSensor implements Sensor {
  private static final long MS = 1_000_000;

  // nvmlDeviceArchitecture_t
  private static final int UNKNOWN = -1;
  private static final int PASCAL = 4;
  private static final int VOLTA = 5;
  private static final int TURING = 6;
  private static final int AMPERE = 7;
  private static final int ADA = 8;
  private static final int HOPPER = 9;

  // nvmlFieldValue_t, as ten ints.
  private static final int FIELD_INTS = 10;
  private static final int FIELD_STATUS = 7;
  private static final int FIELD_VALUE = 8;
  private static final int POWER_INSTANT_FIELD = 186;

  private static final int CLOCK_SM = 1;
  private static final int CLOCK_MEMORY = 2;
  private static final int TEMPERATURE_GPU = 0;

  /** A passing failure at the start must not cost a quantity for the whole run. */
  private static final int PROBES = 3;

  private final Nvml nvml;
  private final long handle;
  private final int architecture;
  private final boolean ga100;
  private final long[] processes = NvmlMemory.newList();
  private final boolean hasInstantField;
  private final String throttleFunction;
  private final Set<Quantity> quantities = EnumSet.noneOf(Quantity.class);

  NvmlSensor(Nvml nvml, long handle) throws SensorException {
    this.nvml = nvml;
    this.handle = handle;
    int[] found = new int[1];
    architecture =
        nvml.call("nvmlDeviceGetArchitecture", handle, found) == Nvml.SUCCESS ? found[0] : UNKNOWN;
    ga100 =
        architecture == AMPERE
            && nvml.text("nvmlDeviceGetName", handle).matches(".*\\bA(100|800|30)X?\\b.*");
    hasInstantField =
        IntStream.range(0, PROBES)
            .anyMatch(i -> readInstantField(new int[FIELD_INTS]) == Nvml.SUCCESS);
    String renamed = "nvmlDeviceGetCurrentClocksEventReasons";
    throttleFunction =
        nvml.call(renamed, handle, new long[1]) == Nvml.FUNCTION_NOT_FOUND
            ? "nvmlDeviceGetCurrentClocksThrottleReasons"
            : renamed;
    probe();
  }

  private void probe() throws SensorException {
    SensorException failure = null;
    for (Quantity quantity : Quantity.values()) {
      for (int i = 0; i < PROBES && !quantities.contains(quantity); i++) {
        try {
          read(quantity);
          quantities.add(quantity);
        } catch (SensorException e) {
          failure = PowerIntegrator.SOURCES.contains(quantity) ? e.or(failure) : failure;
        }
      }
    }
    if (failure != null && Collections.disjoint(quantities, PowerIntegrator.SOURCES)) {
      throw new SensorException(
          failure.kind, "the GPU reports neither energy nor power (" + failure.reason + ")");
    }
  }

  /** The windows are those that Yang et al. measured (arXiv 2312.02741); NVML does not tell. */
  @Override
  public Cadence cadence() {
    long instantWindowMs =
        switch (architecture) {
          case PASCAL, VOLTA -> 10;
          case TURING, ADA -> 100;
          case AMPERE -> ga100 ? 25 : 100;
          case HOPPER -> 25;
          default -> 0;
        };
    boolean fast = instantWindowMs == 10 && !quantities.contains(Quantity.ENERGY);
    return new Cadence(
        (fast ? 20 : 100) * MS, instantWindowMs * MS, architecture >= AMPERE ? 1000 * MS : 0);
  }

  @Override
  public Set<Quantity> quantities() {
    return Collections.unmodifiableSet(quantities);
  }

  @Override
  public double read(Quantity quantity) throws SensorException {
    return switch (quantity) {
      case ENERGY -> longs("nvmlDeviceGetTotalEnergyConsumption", 1)[0] / 1e3;
      case INSTANT_POWER -> hasInstantField ? instantField() : powerUsage(!usageIsAveraged());
      case AVERAGE_POWER -> powerUsage(usageIsAveraged());
      case CORE_CLOCK -> selected("nvmlDeviceGetClockInfo", CLOCK_SM);
      case MAX_CORE_CLOCK -> selected("nvmlDeviceGetMaxClockInfo", CLOCK_SM);
      case MEMORY_CLOCK -> selected("nvmlDeviceGetClockInfo", CLOCK_MEMORY);
      case TEMPERATURE -> selected("nvmlDeviceGetTemperature", TEMPERATURE_GPU);
      case UTILIZATION -> ints("nvmlDeviceGetUtilizationRates", 2)[0];
      case MEMORY_USED -> (double) NvmlMemory.used(nvml, handle);
      case THROTTLE_REASONS -> (double) longs(throttleFunction, 1)[0];
      case OTHER_PROCESSES -> otherProcesses();
      case POWER_LIMIT -> watts(ints("nvmlDeviceGetEnforcedPowerLimit", 1)[0]);
    };
  }

  /** The same function gives instant power up to the A100, and a second's average after it. */
  private boolean usageIsAveraged() {
    return architecture == UNKNOWN || (architecture >= AMPERE && !ga100);
  }

  private double powerUsage(boolean applies) throws SensorException {
    Nvml.check("nvmlDeviceGetPowerUsage", applies ? Nvml.SUCCESS : Nvml.NOT_SUPPORTED);
    return watts(ints("nvmlDeviceGetPowerUsage", 1)[0]);
  }

  private double instantField() throws SensorException {
    int[] field = new int[FIELD_INTS];
    Nvml.check("nvmlDeviceGetFieldValues", readInstantField(field));
    return watts(field[FIELD_VALUE]);
  }

  private int readInstantField(int[] field) {
    field[0] = POWER_INSTANT_FIELD;
    int status = nvml.call("nvmlDeviceGetFieldValues", handle, 1, field);
    return status == Nvml.SUCCESS ? field[FIELD_STATUS] : status;
  }

  private static double watts(int milliwatts) throws SensorException {
    // Some drivers answer rapid polling with zeros.
    if (milliwatts <= 0) {
      throw new SensorException(SensorException.Kind.PASSING, "NVML reports no power at all");
    }
    return milliwatts / 1e3;
  }

  /**
   * Takes one process to be ours, as NVML's ids are the host's and may not match in a container.
   */
  private int otherProcesses() throws SensorException {
    return Math.max(0, NvmlMemory.processes(nvml, handle, processes) - 1);
  }

  private int selected(String function, int selector) throws SensorException {
    int[] result = new int[1];
    nvml.require(function, handle, selector, result);
    return result[0];
  }

  private int[] ints(String function, int count) throws SensorException {
    int[] result = new int[count];
    nvml.require(function, handle, result);
    return result;
  }

  private long[] longs(String function, int count) throws SensorException {
    long[] result = new long[count];
    nvml.require(function, handle, result);
    return result;
  }
}
