package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Quantity;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What NVML finds on this machine. With {@code absentBecause}, the rest is empty. */
public record NvmlSurvey(
    @Nullable String absentBecause, String version, String driverVersion, List<Gpu> gpus) {

  /** One GPU: what can be read from it, and why its energy cannot be, if so. */
  public record Gpu(
      String name, String uuid, Set<Quantity> readings, @Nullable String absentBecause) {}

  /** Starts NVML, asks it, and shuts it down again. Does not throw. */
  public static NvmlSurvey take() {
    return new NvmlDriver().survey();
  }
}
