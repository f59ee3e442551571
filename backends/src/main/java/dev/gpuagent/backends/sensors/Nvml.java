package dev.gpuagent.backends.sensors;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.gpuagent.backends.sensors.SensorException.Kind;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** NVML's functions by name. A device handle is a {@code long}, and an array is a pointer. */
interface Nvml {
  int SUCCESS = 0;
  int NOT_SUPPORTED = 3;
  int INSUFFICIENT_SIZE = 7;
  int FUNCTION_NOT_FOUND = 13;
  int GPU_IS_LOST = 15;
  int UNKNOWN_ERROR = 999;

  /** Loads the library, or says why that is not possible. */
  interface Loader {
    Nvml load() throws SensorException;
  }

  /** The real library. This is the only class here that touches JNA. */
  record Library(NativeLibrary library) implements Nvml {
    static Nvml load() throws SensorException {
      try {
        return new Library(
            NativeLibraries.open(Platform.isWindows() ? "nvml.dll" : "libnvidia-ml.so.1"));
      } catch (LinkageError e) {
        throw new SensorException("NVML, the NVIDIA driver's management library, cannot be loaded");
      }
    }

    @Override
    public int call(String function, Object... arguments) {
      try {
        return library.getFunction(function).invokeInt(arguments);
      } catch (UnsatisfiedLinkError e) {
        return FUNCTION_NOT_FOUND;
      }
    }
  }

  /** Returns NVML's status, which is {@link #FUNCTION_NOT_FOUND} if the driver is too old. */
  int call(String function, Object... arguments);

  default void require(String function, Object... arguments) throws SensorException {
    check(function, call(function, arguments));
  }

  /** The result of a function whose last parameters are a text buffer and its length. */
  default String text(String function, Object... arguments) {
    byte[] buffer = new byte[96];
    Object[] all = Arrays.copyOf(arguments, arguments.length + 2);
    all[arguments.length] = buffer;
    all[arguments.length + 1] = buffer.length;
    return call(function, all) == SUCCESS
        ? new String(buffer, StandardCharsets.UTF_8).split("\0", 2)[0]
        : "unknown";
  }

  static void check(String function, int status) throws SensorException {
    if (status != SUCCESS) {
      boolean passing = status == GPU_IS_LOST || status == UNKNOWN_ERROR;
      throw new SensorException(
          passing ? Kind.PASSING : Kind.LASTING, function + " failed: " + describe(status));
    }
  }

  private static String describe(int status) {
    return switch (status) {
      case NOT_SUPPORTED -> "not supported";
      case 4 -> "no permission";
      case 6 -> "no such device";
      case 9 -> "the NVIDIA driver is not loaded";
      case FUNCTION_NOT_FOUND -> "the driver is too old";
      case GPU_IS_LOST -> "the GPU is lost";
      case 17 -> "the operating system blocks access to the GPU";
      case 18 -> "the library and the driver differ in version";
      default -> "NVML error " + status;
    };
  }
}
