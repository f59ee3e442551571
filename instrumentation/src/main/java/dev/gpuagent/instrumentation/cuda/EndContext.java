package dev.gpuagent.instrumentation.cuda;

import dev.gpuagent.backends.cuda.Cuda;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.CallKind;
import java.util.List;

/** A call that may destroy a context, and with it what the agent has not yet read. */
record EndContext(boolean namesContext, Status status) implements CudaHandler {
  @Override
  public CallKind kind() {
    return CallKind.OTHER;
  }

  @Override
  public List<Attribute> before(Arguments arguments, Cuda cuda) {
    cuda.contextEnding(namesContext ? arguments.number(0) : 0);
    return List.of();
  }
}
