package dev.gpuagent.backends.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Function;
import com.sun.jna.Native;
import dev.gpuagent.backends.NvidiaArchitecture;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.model.Device;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes the devices that the driver shows this process, in the order of their ordinals. */
final class CudaDevices {
  private static final int MULTIPROCESSORS = 16;
  private static final int CAPABILITY_MAJOR = 75;
  private static final int CAPABILITY_MINOR = 76;

  private CudaDevices() {}

  static List<Device> describe(@Nullable CuptiProcess cupti) {
    int[] count = new int[1];
    Driver.cuDeviceGetCount(count);
    return IntStream.range(0, count[0]).mapToObj(ordinal -> describe(ordinal, cupti)).toList();
  }

  static String versionName(int version) {
    return version / 1000 + "." + version % 1000 / 10;
  }

  private static Device describe(int ordinal, @Nullable CuptiProcess cupti) {
    int[] handle = new int[1];
    Driver.cuDeviceGet(handle, ordinal);
    int device = handle[0];
    byte[] nameBytes = new byte[256];
    Driver.cuDeviceGetName(nameBytes, nameBytes.length - 1, device);
    String name = Native.toString(nameBytes, UTF_8);
    byte[] address = new byte[32];
    Driver.cuDeviceGetPCIBusId(address, address.length - 1, device);
    long[] memory = new long[1];
    Driver.cuDeviceTotalMem_v2(memory, device);

    // The newer call gives a MIG instance's own UUID, and the older one its board's.
    byte[] board = new byte[16];
    Driver.cuDeviceGetUuid(board, device);
    byte[] own = board.clone();
    Function ownUuid = NativeLibraries.optional(Driver.link(), "cuDeviceGetUuid_v2");
    if (ownUuid != null) {
      ownUuid.invokeInt(new Object[] {own, device});
    }

    Map<String, String> details = new LinkedHashMap<>();
    details.put(Device.TYPE, "GPU");
    details.put("cuda_driver", versionName(Driver.version()));
    details.put(Device.MULTIPROCESSORS, Integer.toString(attribute(MULTIPROCESSORS, device)));
    details.put(Device.MEMORY_BYTES, Long.toString(memory[0]));
    details.put(Device.MIG, Boolean.toString(!Arrays.equals(board, own) || name.contains(" MIG ")));
    String virtualization = cupti == null ? null : cupti.virtualization(device);
    if (virtualization != null) {
      details.put(Device.VIRTUALIZATION, virtualization);
    }
    String pciAddress =
        Native.toString(address, UTF_8)
            .toLowerCase(Locale.ROOT)
            .replaceFirst("^0000(?=\\w{4}:)", "");
    return new Device(
        ordinal,
        name,
        "NVIDIA",
        NvidiaArchitecture.of(
            attribute(CAPABILITY_MAJOR, device), attribute(CAPABILITY_MINOR, device)),
        Device.uuidOf(own),
        pciAddress.isEmpty() ? null : pciAddress,
        details);
  }

  private static int attribute(int name, int device) {
    int[] value = new int[1];
    Driver.cuDeviceGetAttribute(value, name, device);
    return value[0];
  }
}
