package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.model.CallKind;
import org.jspecify.annotations.Nullable;

/**
 * A method named by the option {@code hook}: all that its thread launches meanwhile is its work.
 *
 * @param wrapsNative whether it is native, so that a virtual thread cannot move while in it
 */
public record Hook(boolean wrapsNative) implements Handler {
  private static final Handler AS_LIBRARY =
      new CudaFunction(CallKind.LIBRARY, CudaFunction.Status.NONE);

  @Override
  public boolean hidesFromHooks(boolean recorded) {
    return recorded;
  }

  @Override
  public boolean wantsStack(Invocation call) {
    return !call.isWithin(Hook.class);
  }

  @Override
  public @Nullable Exit enter(Invocation call) {
    // CUPTI keeps its ids by the system's thread, which a virtual thread can leave at any wait.
    if (!wrapsNative
        && Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread")) {
      call.session()
          .log
          .warn(
              "on a virtual thread only native methods can be hooked: the work of the others is"
                  + " unattributed");
      Cuda.of(call).prepare(true);
      return null;
    }
    return call.isWithin(Hook.class) ? null : AS_LIBRARY.enter(call);
  }
}
