package dev.gpuagent.backends.cuda;

import com.sun.jna.Function;
import com.sun.jna.Pointer;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** CUPTI's callbacks, which cuda_calls.c takes. They are the hooks of CUDA. */
final class Callbacks {
  private static final int DRIVER = 1;
  private static final int RUNTIME = 2;

  /** What CUPTI adds to the name that a program writes, and nvcc 13 to that of a launch. */
  private static final Pattern VARIANT = Pattern.compile("^__|(_v\\d+|_ptsz|_ptds)+$");

  private final CuptiProcess cupti;
  private final List<Callback> enabled = new ArrayList<>();

  private record Callback(int domain, int id) {}

  Callbacks(CuptiProcess cupti) {
    this.cupti = cupti;
  }

  /** Turns on those of the functions that {@link CudaCalls} describes. */
  void enable(Backend.Publisher hooks) throws CuptiUnavailable {
    Function functionOfKernel = NativeLibraries.optional(Driver.link(), "cuKernelGetFunction");
    use(
        cupti.address("cuptiActivityFlushAll"),
        NativeLibraries.address(Driver.link(), "cuCtxGetDevice"),
        NativeLibraries.address(Driver.link(), "cuFuncGetAttribute"),
        Pointer.nativeValue(functionOfKernel));
    for (int domain = DRIVER; domain <= RUNTIME; domain++) {
      for (Map.Entry<Integer, String> callback : cupti.callbackNames(domain).entrySet()) {
        String name = VARIANT.matcher(callback.getValue()).replaceAll("");
        CudaFunction function = CudaCalls.functionOf(name);
        long signature = signatureOf(domain, callback.getKey());
        if (function != null && signature != 0) {
          hooks.publish(name, function, signature);
          cupti.check(Cupti.cuptiEnableCallback(1, cupti.subscriber(), domain, callback.getKey()));
          enabled.add(new Callback(domain, callback.getKey()));
        }
      }
    }
  }

  void disable() {
    enabled.forEach(each -> Cupti.cuptiEnableCallback(0, cupti.subscriber(), each.domain, each.id));
  }

  /** 0 for an id that is too high. */
  private static native long signatureOf(int domain, int id);

  /** The last may be 0. */
  private static native void use(
      long flushAll, long currentDevice, long functionAttribute, long functionOfKernel);
}
