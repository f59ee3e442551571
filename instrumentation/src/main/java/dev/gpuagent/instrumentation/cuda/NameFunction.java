package dev.gpuagent.instrumentation.cuda;

import dev.gpuagent.backends.cuda.Cuda;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import java.util.Objects;

/** Learns a kernel's name, which CUDA events do not tell. */
final class NameFunction implements Handler.Silent {
  @Override
  public Exit enter(Invocation invocation) {
    return result -> {
      Cuda cuda = invocation.session.cuda();
      String name =
          Objects.equals(result, 0) && cuda.needsSubmissions()
              ? invocation.arguments.text(2)
              : null;
      if (name != null) {
        cuda.nameFunction(invocation.arguments.output(0), name);
      }
      return result;
    };
  }
}
