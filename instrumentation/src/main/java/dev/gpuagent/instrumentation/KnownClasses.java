package dev.gpuagent.instrumentation;

import org.jspecify.annotations.Nullable;

/**
 * Recognizes the bindings by their class names alone. It is asked about every class that loads, in
 * JVMs that never touch a GPU too, so it uses no other class of the agent.
 */
public final class KnownClasses {
  /** A class whose native calls are intercepted. */
  public enum Binding {
    JOCL,
    JOCL_BLAST,
    LWJGL_OPENCL,
    JCUDA,
    JCUDA_NVRTC,
    JCUDA_LIBRARY,
    JCUDA_LEGACY_BLAS,
    LWJGL_CUDA,
    LWJGL_NVRTC,
    API
  }

  private KnownClasses() {}

  /** Takes a name with slashes, as the next does. */
  public static @Nullable Binding bindingOf(String name) {
    return switch (name) {
      case "org/jocl/CL" -> Binding.JOCL;
      case "org/jocl/blast/CLBlast" -> Binding.JOCL_BLAST;
      case "org/lwjgl/opencl/CL10",
          "org/lwjgl/opencl/CL10GL",
          "org/lwjgl/opencl/CL11",
          "org/lwjgl/opencl/CL12",
          "org/lwjgl/opencl/CL20",
          "org/lwjgl/opencl/CL21",
          "org/lwjgl/opencl/CL30" ->
          Binding.LWJGL_OPENCL;
      case "jcuda/driver/JCudaDriver", "jcuda/runtime/JCuda" -> Binding.JCUDA;
      case "jcuda/nvrtc/JNvrtc" -> Binding.JCUDA_NVRTC;
      case "jcuda/jcublas/JCublas2",
          "jcuda/jcufft/JCufft",
          "jcuda/jcurand/JCurand",
          "jcuda/jcusparse/JCusparse",
          "jcuda/jcudnn/JCudnn",
          "jcuda/jcusolver/JCusolverDn",
          "jcuda/jcusolver/JCusolverSp",
          "jcuda/jcusolver/JCusolverRf",
          "jcuda/jcusolver/JCusolverMg" ->
          Binding.JCUDA_LIBRARY;
      case "jcuda/jcublas/JCublas" -> Binding.JCUDA_LEGACY_BLAS;
      case "org/lwjgl/cuda/CU" -> Binding.LWJGL_CUDA;
      case "org/lwjgl/cuda/NVRTC" -> Binding.LWJGL_NVRTC;
      case "dev/gpuagent/api/Agent" -> Binding.API;
      default -> null;
    };
  }

  /** What to tell a user whose program loads a class of a binding that cannot be seen into. */
  public static @Nullable String adviceFor(String name) {
    if (name.startsWith("com/aparapi/") || name.startsWith("com/amd/aparapi/")) {
      return "Aparapi's GPU work is not recorded, as it calls OpenCL from its own native code: try -Dcom.aparapi.enableProfiling=true";
    } else if (name.startsWith("uk/ac/manchester/tornado/")) {
      return "TornadoVM's GPU work is not recorded, as it calls the driver from its own native code: try tornado --enableProfiler console";
    } else if (name.startsWith("com/jogamp/opencl/")) {
      return "JogAmp's OpenCL work is not recorded: try its CLCommandQueue.Mode.PROFILING_MODE, or the bindings org.jocl or LWJGL";
    } else if (name.startsWith("org/bytedeco/opencl/")) {
      return "JavaCPP's OpenCL work is not recorded: try the bindings org.jocl or LWJGL";
    } else if (name.startsWith("org/bytedeco/cuda/")) {
      return "JavaCPP's CUDA work is recorded only within hooked methods: try hook=org.bytedeco.cuda.global.*";
    }
    return null;
  }

  /** Exact names, because the bindings' sample programs live in packages below theirs. */
  static boolean isBindingPackage(String name) {
    return switch (name) {
      case "org.jocl",
          "org.jocl.blast",
          "org.lwjgl.opencl",
          "org.lwjgl.cuda",
          "org.lwjgl.system",
          "jcuda",
          "jcuda.driver",
          "jcuda.runtime",
          "jcuda.nvrtc",
          "jcuda.jcublas",
          "jcuda.jcufft",
          "jcuda.jcurand",
          "jcuda.jcusparse",
          "jcuda.jcusolver",
          "jcuda.jcudnn",
          "dev.gpuagent.api" ->
          true;
      default -> false;
    };
  }
}
