package dev.gpuagent.instrumentation.cuda;

import dev.gpuagent.backends.cuda.Cuda;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.CallKind;
import java.util.List;

/** A call whose arguments are of no interest: CUPTI tells what came of it. */
record Plain(CallKind kind, Status status) implements CudaHandler {
  @Override
  public List<Attribute> after(Arguments arguments, Cuda cuda, List<Attribute> noted) {
    if (kind == CallKind.OTHER) {
      cuda.useCurrentDevice();
    }
    return noted;
  }
}
