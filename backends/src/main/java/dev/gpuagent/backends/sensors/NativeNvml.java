package dev.gpuagent.backends.sensors;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.gpuagent.instrumentation.host.NativeLibraries;

/** The real library. This is the only class here that touches JNA. */
final class NativeNvml implements Nvml {

  private final NativeLibrary library;

  private NativeNvml(NativeLibrary library) {
    this.library = library;
  }

  static Nvml load() throws SensorException {
    try {
      return new NativeNvml(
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
