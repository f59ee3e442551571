package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.model.CallKind;

/** cuBLAS's copy of a vector or a matrix between host and device, which returns when it is done. */
record HostCopy(Status status) implements CudaHandler {
  @Override
  public CallKind kind() {
    return CallKind.COPY;
  }

  @Override
  public void before(Invocation call, Cuda cuda) {
    call.record.blocking = true;
  }
}
