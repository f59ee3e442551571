package dev.gpuagent.backends.sensors;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.backends.Checkup;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Quantity;
import java.util.Collection;
import java.util.List;

/** What {@code doctor} says of the power sensors. */
public record SensorCheck(Checkup checkup) {
  public void run(List<Device> devices) {
    devices.stream().filter(device -> !new NvmlDriver().serves(device)).forEach(this::energy);
    nvml();
  }

  private void energy(Device device) {
    SysfsDriver driver = new SysfsDriver();
    String source = device.isCpu() ? "RAPL" : "hwmon";
    if (!driver.serves(device)) {
      checkup.missing(
          "Energy",
          device.name() + ": this system shows no " + source + " sensor for it",
          device.isCpu()
              ? "it needs Linux with the module intel_rapl_msr, outside a virtual machine; in a container, mount /sys and set GPUAGENT_SYSFS"
              : "it needs Linux, and an AMD GPU or an Intel card whose OpenCL tells its PCI address");
      return;
    }
    try {
      checkup.found(
          "Energy",
          device.name() + ", from " + source + ": " + labels(driver.open(device).quantities()));
    } catch (SensorException e) {
      checkup.missing(
          "Energy",
          device.name() + ": " + e.reason(),
          e.reason().endsWith(SysfsDriver.FORBIDDEN)
              ? "as root, chmod a+r that file and its like for other packages (Linux hides RAPL, as power can reveal what others compute)"
              : "try a newer kernel; times are recorded without");
    }
  }

  private static String labels(Collection<Quantity> quantities) {
    return quantities.stream().map(Quantity::label).collect(joining(", "));
  }

  private void nvml() {
    NvmlSurvey survey = NvmlSurvey.take();
    if (survey.absentBecause() != null) {
      checkup.missing(
          "NVML",
          survey.absentBecause(),
          "an NVIDIA GPU's energy needs its driver; times are recorded without");
    }
    for (NvmlSurvey.Gpu gpu : survey.gpus()) {
      if (gpu.absentBecause() == null) {
        checkup.found(
            "NVML",
            gpu.name() + ", driver " + survey.driverVersion() + ": " + labels(gpu.readings()));
      } else {
        checkup.missing(
            "NVML",
            gpu.name() + ": " + gpu.absentBecause(),
            "energy needs a whole GPU; times are recorded without");
      }
    }
  }
}
