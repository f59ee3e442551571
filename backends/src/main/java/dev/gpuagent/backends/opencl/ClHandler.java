package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import org.jspecify.annotations.Nullable;

/** A handler that does nothing unless the OpenCL back end works. */
interface ClHandler extends Handler {
  @Nullable Exit enter(Invocation call, Arguments arguments, OpenCl openCl);

  @Override
  default @Nullable Exit enter(Invocation call) {
    OpenCl openCl = OpenClBackend.of(call).started();
    return openCl == null ? null : enter(call, call.arguments(), openCl);
  }

  @Override
  default int claims(boolean recorded) {
    return OpenClBackend.CLAIM;
  }

  /** Notes a status on the call, and tells whether the call worked. */
  static boolean succeeded(Invocation call, @Nullable Object status) {
    if (status instanceof Integer code && code != 0) {
      call.fail(ClErrors.name(code));
    }
    return call.record.error == 0;
  }

  /** Ends a call that has no command to time, and gives the result. */
  static @Nullable Object post(Invocation call, @Nullable Object status, @Nullable Object result) {
    succeeded(call, status);
    call.post();
    return result;
  }
}
