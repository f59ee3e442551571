package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts and stops NVML, and finds a device in it. */
public final class NvmlDriver implements SensorDriver {
  private static final String MIG = "a MIG instance has no power sensor of its own";
  private static final String VGPU = "a vGPU has no power sensor of its own";
  private static final int MIG_ENABLED = 1;
  private static final int VIRTUALIZATION_VGPU = 2;

  private final Nvml.Loader loader;
  private @Nullable Nvml started;

  // A method reference would load JNA's classes on the spot.
  @SuppressWarnings("UnnecessaryLambda")
  public NvmlDriver() {
    this(() -> NativeNvml.load());
  }

  NvmlDriver(Nvml.Loader loader) {
    this.loader = loader;
  }

  @Override
  public boolean serves(Device device) {
    return !device.isCpu() && device.vendor().toUpperCase(Locale.ROOT).contains("NVIDIA");
  }

  @Override
  public Sensor open(Device device) throws SensorException {
    if ("true".equals(device.details().get(Device.MIG))) {
      throw new SensorException(MIG);
    }
    if ("vGPU".equals(device.details().get(Device.VIRTUALIZATION))) {
      throw new SensorException(VGPU);
    }
    Nvml nvml = start();
    long handle = find(nvml, device);
    requireWholeBoard(nvml, handle);
    return new NvmlSensor(nvml, handle);
  }

  @Override
  public void close() {
    if (started != null) {
      // NVML counts its users, so this leaves the application's own use of it alone.
      started.call("nvmlShutdown");
      started = null;
    }
  }

  NvmlSurvey survey() {
    try {
      Nvml nvml = start();
      int[] count = new int[1];
      nvml.require("nvmlDeviceGetCount_v2", (Object) count);
      List<NvmlSurvey.Gpu> gpus = new ArrayList<>();
      for (int index = 0; index < count[0]; index++) {
        gpus.add(survey(nvml, index));
      }
      return new NvmlSurvey(
          null,
          nvml.text("nvmlSystemGetNVMLVersion"),
          nvml.text("nvmlSystemGetDriverVersion"),
          List.copyOf(gpus));
    } catch (SensorException e) {
      return new NvmlSurvey(e.reason(), "", "", List.of());
    } finally {
      close();
    }
  }

  private static NvmlSurvey.Gpu survey(Nvml nvml, int index) {
    String name = "GPU " + index;
    String uuid = "unknown";
    try {
      long[] handle = new long[1];
      nvml.require("nvmlDeviceGetHandleByIndex_v2", index, handle);
      name = nvml.text("nvmlDeviceGetName", handle[0]);
      uuid = nvml.text("nvmlDeviceGetUUID", handle[0]);
      requireWholeBoard(nvml, handle[0]);
      return new NvmlSurvey.Gpu(name, uuid, new NvmlSensor(nvml, handle[0]).quantities(), null);
    } catch (SensorException e) {
      return new NvmlSurvey.Gpu(name, uuid, Set.of(), e.reason());
    }
  }

  private Nvml start() throws SensorException {
    if (started == null) {
      Nvml nvml = loader.load();
      nvml.require("nvmlInit_v2");
      started = nvml;
    }
    return started;
  }

  /** NVML numbers devices differently from CUDA and OpenCL, so an index would be a guess. */
  private static long find(Nvml nvml, Device device) throws SensorException {
    long[] handle = new long[1];
    if (device.uuid() != null
        && nvml.call("nvmlDeviceGetHandleByUUID", "GPU-" + device.uuid(), handle) == Nvml.SUCCESS) {
      return handle[0];
    }
    if (device.pciAddress() != null
        && nvml.call("nvmlDeviceGetHandleByPciBusId_v2", device.pciAddress(), handle)
            == Nvml.SUCCESS) {
      return handle[0];
    }
    throw new SensorException("NVML knows no GPU with this device's UUID or PCI address");
  }

  private static void requireWholeBoard(Nvml nvml, long handle) throws SensorException {
    int[] mode = new int[1];
    if (nvml.call("nvmlDeviceGetMigMode", handle, mode, new int[1]) == Nvml.SUCCESS
        && mode[0] == MIG_ENABLED) {
      throw new SensorException(MIG);
    }
    if (nvml.call("nvmlDeviceGetVirtualizationMode", handle, mode) == Nvml.SUCCESS
        && mode[0] == VIRTUALIZATION_VGPU) {
      throw new SensorException(VGPU);
    }
  }
}
