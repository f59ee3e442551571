package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;

/** A call that may destroy a context, and with it what the agent has not yet read. */
enum EndContext implements CudaHandler {
  NAMED,
  /** The primary context of the device that it names, as the next. */
  RESET,
  /** The driver counts these, and ends the context at the last. */
  RELEASE,
  /** The primary context of the thread's device. */
  RUNTIME_RESET,
  /** Its argument is no context. */
  GREEN;

  @Override
  public CallKind kind() {
    return CallKind.OTHER;
  }

  @Override
  public Status status() {
    return this == RUNTIME_RESET ? Status.RUNTIME : Status.DRIVER;
  }

  @Override
  public boolean outline(Signature shape) {
    shape.role = Signature.Role.ENDS_CONTEXT;
    return true;
  }

  @Override
  public void before(Invocation call, Cuda cuda) {
    if (call.arguments().message() != null) {
      return;
    }
    long argument = this == RUNTIME_RESET ? cuda.currentOrdinal() : call.arguments().number(0);
    switch (this) {
      case NAMED -> cuda.contextEnding(argument);
      case GREEN -> cuda.contextEnding(cuda.contextOfGreen(argument));
      case RESET, RUNTIME_RESET -> cuda.contextEnding(cuda.primaryContext((int) argument));
      case RELEASE -> call.afterwards = cuda.primaryContextMayEnd((int) argument);
    }
  }
}
