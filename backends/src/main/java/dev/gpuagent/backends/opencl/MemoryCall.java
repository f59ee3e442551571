package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.Message;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/** Allocations and releases. */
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

  @Override
  public boolean outline(Signature shape) {
    if (this == CREATE) {
      shape.statusAt = shape.arity - 1;
      Question.MEMORY_PARENT.askIn(shape, Signature.RESULT);
      Question.MEMORY_SIZE.askIn(shape, Signature.RESULT);
    }
    if (this == CREATE || this == SVM_ALLOC) {
      shape.result = Signature.Result.HANDLE;
      // A sub-buffer's first argument is no context, and it takes no memory.
      if (shape.slot != ClFunction.named("clCreateSubBuffer").slot()) {
        Question.CONTEXT_DEVICE.askIn(shape, 0);
      }
    } else if (this == SVM_FREE) {
      shape.result = Signature.Result.NOTHING;
    }
    return true;
  }

  /** 0 for a sub-buffer or an image that lies in another object. */
  private static long ownSizeOf(long object, @Nullable Message told) {
    return Question.MEMORY_PARENT.number(object, told) != 0
        ? 0
        : Question.MEMORY_SIZE.number(object, told);
  }

  private Exit allocate(Invocation invocation, Arguments arguments, OpenCl openCl) {
    FlatRecord record = invocation.record(CallKind.ALLOCATE);
    int last = arguments.count() - 1;
    if (this == CREATE) {
      arguments.supplyStatus(last);
    }
    return (call, result) -> {
      long handle = arguments.returned(result);
      long bytes =
          handle == 0
              ? 0
              : this == CREATE
                  ? ownSizeOf(handle, arguments.message())
                  : arguments.number(SVM_SIZE);
      if (bytes != 0) {
        record.note = handle;
        record.bytes = bytes;
        openCl.allocated(arguments.number(0), record, arguments.message());
      } else if (handle == 0
          && (this == SVM_ALLOC || ClHandler.succeeded(call, arguments.status(last)))) {
        call.fail("no memory was allocated");
      }
      call.post();
      return result;
    };
  }

  private Exit release(Invocation invocation, Arguments arguments, OpenCl openCl) {
    long handle = arguments.number(this == SVM_FREE ? 1 : 0);
    FlatRecord record = invocation.record(CallKind.RELEASE);
    long bytes = openCl.memory.released(handle, record.startNs);
    record.note = bytes == 0 ? 0 : handle;
    record.bytes = bytes;
    return (call, result) -> ClHandler.post(call, result, result);
  }
}
