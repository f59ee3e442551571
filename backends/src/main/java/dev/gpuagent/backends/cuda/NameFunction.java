package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import java.util.Objects;

/** Learns a kernel's name, which CUDA events do not tell. */
final class NameFunction implements Handler.Silent {
  @Override
  public Exit enter(Invocation invocation) {
    return (call, result) -> {
      Cuda cuda = Cuda.of(call);
      String name =
          Objects.equals(result, 0) && cuda.needsSubmissions() ? call.arguments().text(2) : null;
      if (name != null) {
        cuda.nameFunction(call.arguments().output(0), name);
      }
      return result;
    };
  }
}
