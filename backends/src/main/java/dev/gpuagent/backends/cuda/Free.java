package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;

/** The release of device memory. */
record Free(Status status) implements CudaHandler {
  @Override
  public CallKind kind() {
    return CallKind.RELEASE;
  }

  @Override
  public boolean outline(Signature shape) {
    shape.arity = 1;
    return true;
  }

  @Override
  public void before(Invocation call, Cuda cuda) {
    Arguments arguments = call.arguments();
    FlatRecord record = call.record;
    record.bytes = cuda.memory().released(arguments.number(0), record.startNs);
    record.note = record.bytes == 0 ? 0 : arguments.number(0);
  }
}
