package dev.gpuagent.backends.opencl;

import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.doctor.Checkup;
import dev.gpuagent.instrumentation.Binding;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.model.Device;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** OpenCL, through JOCL, LWJGL or any native code. */
public final class OpenClApi implements GpuApi {
  private static final String BLAST = "org/jocl/blast/CLBlast";
  private static final String INSTALL =
      "install the GPU's driver, or for a CPU device PoCL (Debian: pocl-opencl-icd"
          + " ocl-icd-opencl-dev)";

  @Override
  public String name() {
    return "OpenCL";
  }

  @Override
  public List<Binding> bindings() {
    return List.of(
        new Binding(
            "JOCL",
            Convention.OBJECTS,
            "org/jocl/",
            "org.jocl",
            "libJOCL_",
            List.of("org/jocl/CL")),
        Binding.lwjgl(
            "org/lwjgl/opencl/CL10",
            "org/lwjgl/opencl/CL10GL",
            "org/lwjgl/opencl/CL11",
            "org/lwjgl/opencl/CL12",
            "org/lwjgl/opencl/CL20",
            "org/lwjgl/opencl/CL21",
            "org/lwjgl/opencl/CL30",
            "org/lwjgl/opencl/INTELUnifiedSharedMemory",
            "org/lwjgl/opencl/KHRCommandBuffer"),
        Binding.partial(Convention.OBJECTS, BLAST),
        Binding.partial(Convention.RECEIVER, "com/aparapi/Kernel", "com/amd/aparapi/Kernel"));
  }

  @Override
  public Map<String, String> frameworks() {
    return Map.ofEntries(
        Map.entry("com/aparapi/", "Aparapi"),
        Map.entry("com/amd/aparapi/", "Aparapi"),
        Map.entry("uk/ac/manchester/tornado/", "TornadoVM"),
        Map.entry("com/jogamp/opencl/", "JogAmp"),
        Map.entry("org/bytedeco/opencl/", "JavaCPP"));
  }

  @Override
  public boolean handsOutPointers(String className) {
    return className.equals("org/lwjgl/opencl/CL");
  }

  @Override
  public List<String> libraries() {
    return List.of("libOpenCL", "libpocl", "libnvidia-");
  }

  @Override
  public @Nullable Handler handlerOf(String className, String function) {
    if (className.endsWith("/aparapi/Kernel")) {
      return function.equals("execute") ? new AparapiCall() : null;
    }
    if (className.equals(BLAST)) {
      return OpenClCalls.blastHandlerOf(function);
    }
    ClFunction known = OpenClCalls.handlerOf(function);
    return known != null && known.role.isOfCommandBuffers() ? new StubCall(known) : known;
  }

  /** A driver that is loaded already is found through the loaders. */
  @Override
  public int toHookAtOnce(int found) {
    return (found & OpenClBackend.DRIVER) != 0 ? OpenClBackend.LOADERS : 0;
  }

  @Override
  public Backend newBackend(Context context) {
    return new OpenClBackend(context);
  }

  @Override
  public List<Device> check(Map<String, String> options, Checkup checkup) {
    try {
      List<Device> devices = ClDevices.survey();
      devices.forEach(device -> checkup.found("OpenCL", Checkup.describe(device)));
      if (devices.isEmpty()) {
        checkup.missing("OpenCL", "the library is there, but no device", INSTALL);
      }
      return devices;
    } catch (UnsatisfiedLinkError e) {
      checkup.missing("OpenCL", "no OpenCL library", INSTALL);
      return List.of();
    }
  }
}
