package dev.gpuagent.backends.sensors;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.backends.doctor.Checkup;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Quantity;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/** What {@code doctor} says of the power sensors. */
public record SensorCheck(Checkup checkup) {
  public void run(List<Device> devices) {
    devices.stream().filter(device -> !new NvmlDriver().serves(device)).forEach(this::energy);
    nvml(new NvmlDriver());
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
          device.name() + ": " + e.reason,
          e.kind == SensorException.Kind.FORBIDDEN
              ? "as root, chmod a+r that file and its like for other packages (Linux hides RAPL, as power can reveal what others compute)"
              : "try a newer kernel; times are recorded without");
    }
  }

  private static String labels(Collection<Quantity> quantities) {
    return quantities.stream().map(Quantity::label).collect(joining(", "));
  }

  /** Starts NVML, asks it about each GPU, and shuts it down again. */
  void nvml(NvmlDriver driver) {
    try {
      Nvml nvml = driver.start();
      int[] count = new int[1];
      nvml.require("nvmlDeviceGetCount_v2", (Object) count);
      IntStream.range(0, count[0]).forEach(index -> gpu(nvml, index));
    } catch (SensorException e) {
      checkup.missing(
          "NVML", e.reason, "an NVIDIA GPU's energy needs its driver; times are recorded without");
    } finally {
      driver.close();
    }
  }

  private void gpu(Nvml nvml, int index) {
    String name = "GPU " + index;
    try {
      long[] handle = new long[1];
      nvml.require("nvmlDeviceGetHandleByIndex_v2", index, handle);
      name = nvml.text("nvmlDeviceGetName", handle[0]);
      String readings = labels(NvmlDriver.wholeBoard(nvml, handle[0]).quantities());
      checkup.found(
          "NVML", name + ", driver " + nvml.text("nvmlSystemGetDriverVersion") + ": " + readings);
    } catch (SensorException e) {
      checkup.missing(
          "NVML", name + ": " + e.reason, "energy needs a whole GPU; times are recorded without");
    }
  }
}
