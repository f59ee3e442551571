package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Device;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** Finds a device's sensor among Linux's files. */
public final class SysfsDriver implements SensorDriver {
  /** A card's tiles have folders too, named as "i915_gt0". */
  private static final Set<String> WHOLE_GPUS = Set.of("amdgpu", "i915", "xe");

  private final Path root;

  /** A container may have the host's /sys in another place. */
  public SysfsDriver() {
    String named = System.getenv().getOrDefault("GPUAGENT_SYSFS", "");
    root = Path.of(named.isEmpty() ? "/sys" : named);
  }

  SysfsDriver(Path root) {
    this.root = root;
  }

  @Override
  public boolean serves(Device device) {
    // Windows allows no colon in a path.
    return File.separatorChar == '/'
        && (device.isCpu()
            ? Files.exists(powercap().resolve("intel-rapl:0"))
            : device.pciAddress() != null && Files.exists(hwmon(device)));
  }

  @Override
  public Sensor open(Device device) throws SensorException {
    if (device.isCpu()) {
      return new RaplSensor(powercap());
    }
    for (Path folder : Attributes.list(hwmon(device), "hwmon\\d+")) {
      if (WHOLE_GPUS.contains(Attributes.text(folder.resolve("name")))) {
        return new HwmonSensor(folder);
      }
    }
    throw new SensorException(hwmon(device) + " has no sensor of amdgpu, i915 or xe");
  }

  private Path powercap() {
    return root.resolve("class/powercap");
  }

  private Path hwmon(Device device) {
    return root.resolve("bus/pci/devices/" + device.pciAddress() + "/hwmon");
  }
}
