package dev.gpuagent.instrumentation.opencl;

import dev.gpuagent.backends.HostCall;
import dev.gpuagent.backends.opencl.OpenCl;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.trace.model.CallKind;
import org.jspecify.annotations.Nullable;

/** A call that takes the host's time but none of the device's. */
record HostOnly(CallKind kind) implements ClHandler {
  @Override
  public @Nullable Exit enter(Invocation invocation, Arguments arguments, OpenCl openCl) {
    HostCall call = invocation.record(kind);
    if (call == null) {
      return null;
    }
    return result -> {
      ClHandler.succeeded(call, result);
      invocation.post(call);
      return result;
    };
  }
}
