package dev.gpuagent.backends.sensors;

import dev.gpuagent.model.OutOfMemory;
import org.jspecify.annotations.Nullable;

/** What NVML tells of a GPU's memory, and of the processes that have it. */
final class NvmlMemory {
  private static final long MEMORY_V2 = 2 << 24 | 5 * Long.BYTES;
  private static final int MAX_PROCESSES = 256;

  /** Those of nvmlProcessInfo_t: its id, its bytes, and its MIG instance. */
  private static final int PROCESS_LONGS = 3;

  private NvmlMemory() {}

  /** The first form of the function counts the driver's reserve as used, so it is no substitute. */
  static long used(Nvml nvml, long handle) throws SensorException {
    long[] memory = {MEMORY_V2, 0, 0, 0, 0};
    nvml.require("nvmlDeviceGetMemoryInfo_v2", handle, memory);
    return memory[4];
  }

  /** How many compute on it. The list gets them, if it has room. */
  static int processes(Nvml nvml, long handle, long[] list) throws SensorException {
    String function = "nvmlDeviceGetComputeRunningProcesses_v3";
    int[] count = {list.length / PROCESS_LONGS};
    int status = nvml.call(function, handle, count, list);
    Nvml.check(function, status == Nvml.INSUFFICIENT_SIZE ? Nvml.SUCCESS : status);
    return count[0];
  }

  static long[] newList() {
    return new long[MAX_PROCESSES * PROCESS_LONGS];
  }

  static OutOfMemory.InUse usage(Nvml nvml, long handle) throws SensorException {
    return new OutOfMemory.InUse(used(nvml, handle), own(nvml, handle));
  }

  /** In a container NVML's ids may be the host's, and then only a sole process can be ours. */
  private static @Nullable Long own(Nvml nvml, long handle) {
    long[] list = newList();
    try {
      int count = Math.min(MAX_PROCESSES, processes(nvml, handle, list));
      for (int at = 0; at < count * PROCESS_LONGS; at += PROCESS_LONGS) {
        // Windows has -1 for the bytes.
        if (((int) list[at] == ProcessHandle.current().pid() || count == 1) && list[at + 1] >= 0) {
          return list[at + 1];
        }
      }
      return null;
    } catch (SensorException unknown) {
      return null;
    }
  }
}
