package dev.gpuagent.instrumentation.cuda;

import dev.gpuagent.backends.cuda.Cuda;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.CallKind;
import java.util.List;

/** The release of device memory. */
record Free(Status status) implements CudaHandler {
  @Override
  public CallKind kind() {
    return CallKind.RELEASE;
  }

  @Override
  public List<Attribute> before(Arguments arguments, Cuda cuda) {
    return cuda.memory().released(arguments.number(0), System.nanoTime());
  }
}
