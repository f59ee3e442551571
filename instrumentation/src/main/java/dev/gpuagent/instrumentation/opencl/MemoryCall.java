package dev.gpuagent.instrumentation.opencl;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.backends.HostCall;
import dev.gpuagent.backends.MemoryLedger;
import dev.gpuagent.backends.opencl.OpenCl;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.CallKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Allocations and releases. The memory counter stays right even if the call is dropped. */
enum MemoryCall implements ClHandler {
  CREATE,
  SVM_ALLOC,
  RETAIN,
  RELEASE,
  SVM_FREE;

  private static final int SVM_SIZE = 2;

  @Override
  public boolean wantsStack(Invocation call) {
    return this != RETAIN;
  }

  @Override
  public @Nullable Exit enter(Invocation invocation, Arguments arguments, OpenCl openCl) {
    if (this == RETAIN) {
      openCl.memory.retained(arguments.number(0));
      return null;
    }
    return this == CREATE || this == SVM_ALLOC
        ? allocate(invocation, arguments, openCl)
        : release(invocation, arguments, openCl);
  }

  private Exit allocate(Invocation invocation, Arguments arguments, OpenCl openCl) {
    HostCall call = invocation.record(CallKind.ALLOCATE);
    int last = arguments.count() - 1;
    if (this == CREATE) {
      arguments.supplyStatus(last);
    }
    return result -> {
      long handle = arguments.returned(result);
      long bytes =
          handle == 0 ? 0 : this == CREATE ? openCl.sizeOf(handle) : arguments.number(SVM_SIZE);
      if (handle != 0) {
        openCl.allocated(arguments.number(0), handle, bytes);
      }
      if (call != null) {
        if (handle != 0) {
          call.attributes = MemoryLedger.describe(handle, bytes);
        } else if (this == SVM_ALLOC || ClHandler.succeeded(call, arguments.status(last))) {
          call.error = requireNonNullElse(call.error, "no memory was allocated");
        }
        invocation.post(call);
      }
      return result;
    };
  }

  private @Nullable Exit release(Invocation invocation, Arguments arguments, OpenCl openCl) {
    List<Attribute> released =
        openCl.memory.released(arguments.number(this == SVM_FREE ? 1 : 0), System.nanoTime());
    HostCall call = invocation.record(CallKind.RELEASE);
    if (call == null) {
      return null;
    }
    call.attributes = released;
    return result -> {
      ClHandler.succeeded(call, result);
      invocation.post(call);
      return result;
    };
  }
}
