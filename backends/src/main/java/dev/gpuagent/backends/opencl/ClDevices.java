package dev.gpuagent.backends.opencl;

import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.NvidiaArchitecture;
import dev.gpuagent.model.Device;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Describes OpenCL devices, and numbers them in their platform's order. */
public final class ClDevices {
  private static final long ALL_TYPES = 0xFFFFFFFFL;
  private static final int TYPE = 0x1000;
  private static final int COMPUTE_UNITS = 0x1002;
  private static final int CLOCK = 0x100C;
  private static final int MEMORY = 0x101F;
  private static final int NAME = 0x102B;
  private static final int VENDOR = 0x102C;
  private static final int DRIVER_VERSION = 0x102D;
  private static final int VERSION = 0x102F;
  private static final int EXTENSIONS = 0x1030;
  private static final int PLATFORM = 0x1031;
  private static final int PARENT = 0x1042;
  private static final int UUID_KHR = 0x106A;
  private static final int PCI_BUS_INFO_KHR = 0x410F;
  private static final int CAPABILITY_MAJOR_NV = 0x4000;
  private static final int CAPABILITY_MINOR_NV = 0x4001;
  private static final int PCI_BUS_NV = 0x4008;
  private static final int PCI_SLOT_NV = 0x4009;
  private static final int PCI_DOMAIN_NV = 0x400A;
  private static final int TOPOLOGY_AMD = 0x4037;

  private final Map<Long, Device> known = new ConcurrentHashMap<>();
  private final GpuApi.Context context;

  ClDevices(GpuApi.Context context) {
    this.context = context;
  }

  /** Every device of every platform. Throws UnsatisfiedLinkError where there is no OpenCL. */
  public static List<Device> survey() {
    Cl.link();
    int[] count = new int[1];
    long[] platforms = new long[Cl.clGetPlatformIDs(0, null, count) == Cl.SUCCESS ? count[0] : 0];
    if (platforms.length > 0) {
      Cl.clGetPlatformIDs(platforms.length, platforms, count);
    }
    return Arrays.stream(platforms)
        .flatMap(platform -> Arrays.stream(on(platform)))
        .mapToObj(ClDevices::describe)
        .toList();
  }

  /** A part of a device counts as the whole. */
  Device of(long handle) {
    Device device = known.get(handle);
    if (device != null) {
      return device;
    }
    long parent = Info.DEVICE.number(handle, PARENT);
    return parent != 0 ? of(parent) : registerWithSiblings(handle);
  }

  /** The same, for a device that will do work. */
  Device use(long handle) {
    Device device = of(handle);
    context.devices().use(device);
    return device;
  }

  private synchronized Device registerWithSiblings(long handle) {
    for (long sibling : on(Info.DEVICE.number(handle, PLATFORM))) {
      register(sibling);
    }
    return register(handle);
  }

  private Device register(long handle) {
    return known.computeIfAbsent(handle, unused -> context.register(describe(handle)));
  }

  private static long[] on(long platform) {
    int[] count = new int[1];
    if (platform == 0 || Cl.clGetDeviceIDs(platform, ALL_TYPES, 0, null, count) != Cl.SUCCESS) {
      return new long[0];
    }
    long[] handles = new long[count[0]];
    Cl.clGetDeviceIDs(platform, ALL_TYPES, handles.length, handles, count);
    return handles;
  }

  private static Device describe(long device) {
    Info info = Info.DEVICE;
    String extensions = info.text(device, EXTENSIONS);
    boolean nvidia = extensions.contains("cl_nv_device_attribute_query");
    long type = info.number(device, TYPE);
    Map<String, String> details = new LinkedHashMap<>();
    details.put(Device.TYPE, (type & 2) != 0 ? "CPU" : (type & 4) != 0 ? "GPU" : "accelerator");
    details.put("version", info.text(device, VERSION));
    details.put("driver", info.text(device, DRIVER_VERSION));
    details.put(Device.COMPUTE_UNITS, Long.toString(info.number(device, COMPUTE_UNITS)));
    details.put("max_clock_mhz", Long.toString(info.number(device, CLOCK)));
    details.put(Device.MEMORY_BYTES, Long.toString(info.number(device, MEMORY)));
    return new Device(
        0,
        info.text(device, NAME),
        info.text(device, VENDOR),
        nvidia
            ? NvidiaArchitecture.of(
                (int) info.number(device, CAPABILITY_MAJOR_NV),
                (int) info.number(device, CAPABILITY_MINOR_NV))
            : null,
        extensions.contains("cl_khr_device_uuid")
            ? Device.uuidOf(info.bytes(device, UUID_KHR))
            : null,
        extensions.contains("cl_khr_pci_bus_info")
            ? standardPciAddress(device)
            : nvidia
                ? nvidiaPciAddress(device)
                : extensions.contains("cl_amd_device_attribute_query")
                    ? amdPciAddress(device)
                    : null,
        details);
  }

  private static @Nullable String standardPciAddress(long device) {
    IntBuffer parts =
        ByteBuffer.wrap(Info.DEVICE.bytes(device, PCI_BUS_INFO_KHR))
            .order(ByteOrder.nativeOrder())
            .asIntBuffer();
    return parts.limit() < 4
        ? null
        : pciAddress(parts.get(0), parts.get(1), parts.get(2), parts.get(3));
  }

  private static String nvidiaPciAddress(long device) {
    long slot = Info.DEVICE.number(device, PCI_SLOT_NV);
    return pciAddress(
        Info.DEVICE.number(device, PCI_DOMAIN_NV),
        Info.DEVICE.number(device, PCI_BUS_NV),
        slot >> 3,
        slot & 7);
  }

  /**
   * A cl_device_topology_amd: a type, of which 1 is PCIe, and three bytes at its end. It has no
   * domain.
   */
  private static @Nullable String amdPciAddress(long device) {
    byte[] parts = Info.DEVICE.bytes(device, TOPOLOGY_AMD);
    return parts.length == 24 && parts[0] == 1
        ? pciAddress(0, parts[21] & 0xFF, parts[22], parts[23])
        : null;
  }

  private static String pciAddress(long domain, long bus, long device, long function) {
    return "%04x:%02x:%02x.%x".formatted(domain, bus, device, function);
  }
}
