package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;

/** A call whose arguments are of no interest: CUPTI tells what came of it. */
record Plain(CallKind kind, Status status) implements CudaHandler {
  @Override
  public void after(Arguments arguments, Cuda cuda, FlatRecord record) {
    if (kind == CallKind.OTHER) {
      cuda.useCurrentDevice();
    }
  }
}
