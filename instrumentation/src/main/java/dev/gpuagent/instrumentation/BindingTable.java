package dev.gpuagent.instrumentation;

import dev.gpuagent.backends.cuda.CudaCalls;
import dev.gpuagent.backends.opencl.OpenClCalls;
import dev.gpuagent.instrumentation.calls.Convention;
import dev.gpuagent.instrumentation.calls.Handler;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A binding is a way of spelling calls and a table of them. A new one is a line here. */
record BindingTable(Convention convention, Function<String, @Nullable Handler> handlers) {
  static BindingTable of(KnownClasses.Binding binding) {
    return switch (binding) {
      case JOCL -> new BindingTable(Convention.OBJECTS, OpenClCalls::handlerOf);
      case JOCL_BLAST -> new BindingTable(Convention.OBJECTS, OpenClCalls::blastHandlerOf);
      case LWJGL_OPENCL -> new BindingTable(Convention.ADDRESSES, OpenClCalls::handlerOf);
      case JCUDA -> new BindingTable(Convention.OBJECTS, CudaCalls::handlerOf);
      case JCUDA_NVRTC -> new BindingTable(Convention.OBJECTS, CudaCalls::nvrtcHandlerOf);
      case JCUDA_LIBRARY -> new BindingTable(Convention.OBJECTS, CudaCalls::libraryHandlerOf);
      case JCUDA_LEGACY_BLAS ->
          new BindingTable(Convention.OBJECTS, CudaCalls::legacyBlasHandlerOf);
      case LWJGL_CUDA -> new BindingTable(Convention.ADDRESSES, CudaCalls::handlerOf);
      case LWJGL_NVRTC -> new BindingTable(Convention.ADDRESSES, CudaCalls::nvrtcHandlerOf);
      case APARAPI -> throw new IllegalArgumentException("the native door sees Aparapi's calls");
      case API -> new BindingTable(Convention.OBJECTS, ApiCall::handlerOf);
    };
  }
}
