package dev.gpuagent.backends.opencl;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import org.jspecify.annotations.Nullable;

/** Aparapi names every kernel "run", so native interception is told whose class it is. */
final class AparapiCall implements Handler.Silent {
  @Override
  public @Nullable Exit enter(Invocation call) {
    Object kernel = requireNonNull(call.arguments().pointer(0));
    call.session().contexts.executes(kernel.getClass().getName());
    return null;
  }
}
