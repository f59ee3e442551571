package dev.gpuagent.backends.cuda;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The CUDA driver functions that the agent calls. */
final class Driver {
  static final int SUCCESS = 0;
  static final int NOT_INITIALIZED = 3;
  static final int NOT_READY = 600;
  static final int CAPTURE_MODE_RELAXED = 2;

  private static final int MEMORY_TYPE = 2;

  private static @Nullable NativeLibrary library;

  private Driver() {}

  /** Throws UnsatisfiedLinkError where there is no driver. */
  static synchronized NativeLibrary link() {
    if (library == null) {
      NativeLibrary opened = NativeLibraries.open(Platform.isWindows() ? "nvcuda" : "libcuda.so.1");
      Native.register(Driver.class, opened);
      library = opened;
    }
    return library;
  }

  /** As 12060 for CUDA 12.6. */
  static int version() {
    int[] version = new int[1];
    cuDriverGetVersion(version);
    return version[0];
  }

  /** 0 if the calling thread has none. */
  static long currentContext() {
    long[] context = new long[1];
    return cuCtxGetCurrent(context) == SUCCESS ? context[0] : 0;
  }

  /** The ordinal of the calling thread's device, or -1. */
  static int currentDevice() {
    int[] device = new int[1];
    return cuCtxGetDevice(device) == SUCCESS ? device[0] : -1;
  }

  /** 0 unless it is active. */
  static long primaryContext(int device) {
    int[] active = new int[1];
    long[] context = new long[1];
    if (cuDevicePrimaryCtxGetState(device, new int[1], active) == SUCCESS
        && active[0] != 0
        && cuDevicePrimaryCtxRetain(context, device) == SUCCESS) {
      cuDevicePrimaryCtxRelease_v2(device);
    }
    return context[0];
  }

  /** Whether it is sure that no device memory lies there. That needs no current context. */
  static boolean isGone(long address) {
    try (Memory type = new Memory(Integer.BYTES)) {
      type.setInt(0, 0);
      long[] answers = {Pointer.nativeValue(type)};
      return cuPointerGetAttributes(1, new int[] {MEMORY_TYPE}, answers, address) == SUCCESS
          && type.getInt(0) == 0;
    }
  }

  /** Whether the runtime API may have run work. */
  static boolean hasPrimaryContext() {
    int[] count = new int[1];
    int[] active = new int[1];
    cuDeviceGetCount(count);
    return IntStream.range(0, count[0])
        .anyMatch(
            device ->
                cuDevicePrimaryCtxGetState(device, new int[1], active) == SUCCESS
                    && active[0] != 0);
  }

  static String errorName(int status) {
    long[] name = new long[1];
    return cuGetErrorName(status, name) == SUCCESS && name[0] != 0
        ? NativeLibraries.text(name[0])
        : "error " + status;
  }

  static native int cuInit(int flags);

  static native int cuDriverGetVersion(int[] version);

  static native int cuGetErrorName(int status, long[] name);

  static native int cuDeviceGetCount(int[] count);

  static native int cuDeviceGet(int[] device, int ordinal);

  static native int cuDeviceGetName(byte[] name, int room, int device);

  static native int cuDeviceGetUuid(byte[] uuid, int device);

  static native int cuDeviceGetPCIBusId(byte[] address, int room, int device);

  static native int cuDeviceGetAttribute(int[] value, int attribute, int device);

  static native int cuDeviceTotalMem_v2(long[] bytes, int device);

  static native int cuDevicePrimaryCtxGetState(int device, int[] flags, int[] active);

  static native int cuDevicePrimaryCtxRetain(long[] context, int device);

  static native int cuDevicePrimaryCtxRelease_v2(int device);

  static native int cuCtxGetCurrent(long[] context);

  static native int cuCtxGetDevice(int[] device);

  static native int cuPointerGetAttributes(
      int count, int[] attributes, long[] answers, long address);

  static native int cuFuncGetAttribute(int[] value, int attribute, long function);

  static native int cuStreamIsCapturing(long stream, int[] status);

  static native int cuThreadExchangeStreamCaptureMode(int[] mode);

  static native int cuEventCreate(long[] event, int flags);

  static native int cuEventRecord(long event, long stream);

  static native int cuEventQuery(long event);

  static native int cuEventElapsedTime(float[] milliseconds, long from, long to);

  static native int cuEventDestroy_v2(long event);
}
