package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.Signature;
import org.jspecify.annotations.Nullable;

/** Follows the life of handles, which drivers reuse as soon as they are released. */
enum Bookkeeping implements ClHandler, Handler.Silent {
  RETAIN_QUEUE,
  RELEASE_QUEUE,
  RELEASE_KERNEL;

  @Override
  public @Nullable Exit enter(Invocation invocation, Arguments arguments, OpenCl openCl) {
    long handle = arguments.number(0);
    switch (this) {
      case RETAIN_QUEUE -> openCl.queues.retained(handle);
      case RELEASE_QUEUE -> openCl.queues.released(handle);
      case RELEASE_KERNEL -> openCl.forgetKernel(handle);
    }
    return null;
  }

  /** A message has its kernel's name, so the native door need not follow kernels. */
  @Override
  public boolean outline(Signature shape) {
    shape.role = this == RETAIN_QUEUE ? Signature.Role.RETAIN_QUEUE : Signature.Role.RELEASE_QUEUE;
    return this != RELEASE_KERNEL;
  }
}
