package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import org.jspecify.annotations.Nullable;

/** A clFinish, which must wait for the queue's detour too. */
final class Finish implements ClHandler {
  private static final HostOnly WAIT = new HostOnly(CallKind.WAIT);

  @Override
  public Exit enter(Invocation call, Arguments arguments, OpenCl openCl) {
    openCl.queues.finishing(arguments.number(0));
    return WAIT.enter(call, arguments, openCl);
  }

  @Override
  public boolean outline(Signature shape) {
    shape.role = Signature.Role.FINISH;
    return true;
  }

  @Override
  public void replay(Invocation call, @Nullable Object result) {
    WAIT.replay(call, result);
  }
}
