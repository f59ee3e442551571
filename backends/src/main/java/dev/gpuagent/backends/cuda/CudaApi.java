package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.doctor.Checkup;
import dev.gpuagent.instrumentation.Binding;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.model.Device;
import java.io.File;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CUDA and NVIDIA's libraries on it, through JCuda, LWJGL or any native code. */
public final class CudaApi implements GpuApi {
  private static final String DRIVER = "jcuda/driver/JCudaDriver";
  private static final String RUNTIME = "jcuda/runtime/JCuda";
  private static final String NVRTC = "jcuda/nvrtc/JNvrtc";
  private static final String LEGACY_BLAS = "jcuda/jcublas/JCublas";
  private static final String LWJGL_DRIVER = "org/lwjgl/cuda/CU";
  private static final String LWJGL_NVRTC = "org/lwjgl/cuda/NVRTC";

  @Override
  public String name() {
    return Cuda.NAME;
  }

  @Override
  public List<Binding> bindings() {
    List<String> jcuda =
        List.of(
            DRIVER,
            RUNTIME,
            NVRTC,
            LEGACY_BLAS,
            "jcuda/jcublas/JCublas2",
            "jcuda/jcufft/JCufft",
            "jcuda/jcurand/JCurand",
            "jcuda/jcusparse/JCusparse",
            "jcuda/jcudnn/JCudnn",
            "jcuda/jcusolver/JCusolverDn",
            "jcuda/jcusolver/JCusolverSp",
            "jcuda/jcusolver/JCusolverRf",
            "jcuda/jcusolver/JCusolverMg");
    return List.of(
        new Binding("JCuda", Convention.OBJECTS, "jcuda/", "jcuda", "libJCu libJNvrtc", jcuda),
        Binding.lwjgl(LWJGL_DRIVER, LWJGL_NVRTC),
        Binding.partial(
            Convention.RECEIVER,
            CudfCall.COLUMN_CLASS,
            CudfCall.BUFFER_CLASS,
            CudfCall.CLEANER_CLASS));
  }

  @Override
  public Map<String, String> frameworks() {
    return Map.of("org/bytedeco/cuda/", "JavaCPP");
  }

  @Override
  public List<String> libraries() {
    return List.of("libcuda.so", "libcupti", "libnvidia-", "libnvrtc", "libnvJitLink", "libnvperf");
  }

  @Override
  public @Nullable Handler handlerOf(String className, String function) {
    return switch (className) {
      case DRIVER, RUNTIME, LWJGL_DRIVER -> CudaCalls.handlerOf(function);
      case NVRTC, LWJGL_NVRTC -> CudaCalls.nvrtcHandlerOf(function);
      case CudfCall.COLUMN_CLASS, CudfCall.BUFFER_CLASS, CudfCall.CLEANER_CLASS ->
          CudfCall.of(className, function);
      case LEGACY_BLAS -> CudaCalls.legacyBlasHandlerOf(function);
      default -> CudaCalls.libraryHandlerOf(function);
    };
  }

  @Override
  public Handler hookHandler(boolean wrapsNative) {
    return new Hook(wrapsNative);
  }

  @Override
  public int toHookAtOnce(int found) {
    return found & Cuda.DRIVER;
  }

  @Override
  public Backend newBackend(Context context) {
    return new Cuda(context, choiceIn(context.options()));
  }

  @Override
  public List<Device> check(Map<String, String> options, Checkup checkup) {
    String problem;
    try {
      Driver.link();
      int status = Driver.cuInit(0);
      if (status == Driver.SUCCESS) {
        return checkDevices(choiceIn(options).path(), checkup);
      }
      problem = "cuInit failed with " + Driver.errorName(status);
    } catch (UnsatisfiedLinkError e) {
      problem = "no CUDA driver";
    }
    checkup.missing(
        "CUDA",
        problem,
        "for JCuda programs, install NVIDIA's driver; in a container, pass the GPU in");
    checkup.missing("CUPTI", "not tried without a working CUDA driver", "fix CUDA first");
    return List.of();
  }

  private static List<Device> checkDevices(@Nullable File cuptiPath, Checkup checkup) {
    try {
      CuptiProcess cupti = CuptiProcess.start(cuptiPath);
      cupti.enable();
      cupti.disable();
      List<Device> devices = found(CudaDevices.describe(cupti), checkup);
      checkup.found("CUPTI", cupti.path + ", API version " + cupti.version);
      return devices;
    } catch (CuptiUnavailable e) {
      List<Device> devices = found(CudaDevices.describe(null), checkup);
      checkup.missing(
          "CUPTI",
          String.valueOf(e.getMessage()),
          "install the CUDA toolkit, conda's cuda-cupti or pip's nvidia-cuda-cupti; until then CUDA"
              + " events time the launches");
      return devices;
    }
  }

  private static List<Device> found(List<Device> devices, Checkup checkup) {
    String driver = ", driver for CUDA " + CudaDevices.versionName(Driver.version());
    devices.forEach(device -> checkup.found("CUDA", Checkup.describe(device) + driver));
    return devices;
  }

  private static CuptiChoice choiceIn(Map<String, String> options) {
    String value = options.get("cupti");
    if (value == null) {
      return CuptiChoice.SEARCH;
    }
    return value.isEmpty() ? CuptiChoice.OFF : new CuptiChoice(true, new File(value));
  }
}
