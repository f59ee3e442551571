package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.OutOfMemory;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Starts and stops NVML, and finds a device in it. */
public final class NvmlDriver implements SensorDriver {
  private static final String MIG = "a MIG instance has no power sensor of its own";
  private static final String VGPU = "a vGPU has no power sensor of its own";
  private static final int MIG_ENABLED = 1;
  private static final int VIRTUALIZATION_VGPU = 2;

  private final Nvml.Loader loader;
  private @Nullable Nvml started;

  public NvmlDriver() {
    this(Nvml.Library::load);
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
    return wholeBoard(nvml, find(nvml, device));
  }

  @Override
  public void close() {
    if (started != null) {
      // NVML counts its users, so this leaves the application's own use of it alone.
      started.call("nvmlShutdown");
      started = null;
    }
  }

  /** Starts NVML for this alone, as energy may be off. Null if it does not tell. */
  public OutOfMemory.@Nullable InUse memoryOf(Device device) {
    try {
      return serves(device) ? NvmlMemory.usage(start(), find(start(), device)) : null;
    } catch (SensorException unknown) {
      return null;
    } finally {
      close();
    }
  }

  Nvml start() throws SensorException {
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

  static Sensor wholeBoard(Nvml nvml, long handle) throws SensorException {
    int[] mode = new int[1];
    if (nvml.call("nvmlDeviceGetMigMode", handle, mode, new int[1]) == Nvml.SUCCESS
        && mode[0] == MIG_ENABLED) {
      throw new SensorException(MIG);
    }
    if (nvml.call("nvmlDeviceGetVirtualizationMode", handle, mode) == Nvml.SUCCESS
        && mode[0] == VIRTUALIZATION_VGPU) {
      throw new SensorException(VGPU);
    }
    return new NvmlSensor(nvml, handle);
  }
}
