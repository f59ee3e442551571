package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import org.jspecify.annotations.Nullable;

/** A call that takes the host's time but none of the device's. */
record HostOnly(CallKind kind) implements ClHandler, Handler.Exit {
  @Override
  public Exit enter(Invocation call, Arguments arguments, OpenCl openCl) {
    call.record(kind);
    return this;
  }

  @Override
  public boolean outline(Signature shape) {
    shape.objectInList = shape.slot == ClFunction.named("clWaitForEvents").slot();
    return true;
  }

  @Override
  public @Nullable Object exit(Invocation call, @Nullable Object result) {
    return ClHandler.post(call, result, result);
  }
}
