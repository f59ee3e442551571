package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Uploads;
import dev.gpuagent.model.CallKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An allocation, a release, or without a kind one more reference. */
final class MemoryCall extends ClFunction {
  private static final Input MADE = Input.number(Input.RESULT);

  private final Input handle;

  /** Null unless it takes memory. */
  private final @Nullable Input size;

  /** The inputs are the handle, and if it takes memory, the size and last the device. */
  private MemoryCall(Entry entry, @Nullable CallKind kind, Returns returns, Input... inputs) {
    super(entry, kind, Role.RECORD, returns, List.of(inputs));
    handle = inputs[0];
    size = inputs.length > 2 ? inputs[1] : null;
  }

  static ClFunction create(Entry entry) {
    return new MemoryCall(
        entry,
        CallKind.ALLOCATE,
        Returns.HANDLE_AND_STATUS,
        MADE,
        Question.MEMORY_SIZE,
        // It may have the handle of an earlier one.
        Uploads.changesBuffer(Input.RESULT),
        Question.MEMORY_PARENT,
        Question.CONTEXT_DEVICE);
  }

  static ClFunction createSubBuffer(Entry entry) {
    return new MemoryCall(
        entry, CallKind.ALLOCATE, Returns.HANDLE_AND_STATUS, MADE, Question.MEMORY_PARENT);
  }

  static ClFunction allocateOnHost(Entry entry) {
    return new MemoryCall(entry, CallKind.ALLOCATE, Returns.HANDLE_AND_STATUS, MADE);
  }

  static ClFunction allocateShared(Entry entry) {
    return new MemoryCall(
        entry, CallKind.ALLOCATE, Returns.HANDLE, MADE, Input.number(2), Question.CONTEXT_DEVICE);
  }

  static ClFunction allocateUnified(Entry entry) {
    return new MemoryCall(
        entry,
        CallKind.ALLOCATE,
        Returns.HANDLE_AND_STATUS,
        MADE,
        Input.number(3),
        Question.MEMORY_DEVICE);
  }

  static ClFunction retain(Entry entry) {
    return new MemoryCall(entry, null, Returns.STATUS, FIRST);
  }

  static ClFunction release(Entry entry, Returns returns, int argument) {
    return new MemoryCall(entry, CallKind.RELEASE, returns, Input.number(argument));
  }

  @Override
  void before(GpuCall call, OpenCl openCl) {
    if (kind == null) {
      openCl.memory.retained(call.read(handle));
    } else if (kind == CallKind.RELEASE) {
      call.record.bytes = openCl.memory.released(call.read(handle), call.record.startNs);
      call.record.note = call.record.bytes == 0 ? 0 : call.read(handle);
    }
  }

  @Override
  void after(GpuCall call, OpenCl openCl) {
    if (kind == CallKind.ALLOCATE && call.read(handle) == 0) {
      call.fail("no memory was allocated");
    } else if (liesInAnother(call)) {
      openCl.memory.aliased(call.read(Question.MEMORY_PARENT));
    } else if (size != null && call.read(size) != 0) {
      call.record.note = call.read(handle);
      call.record.bytes = call.read(size);
      openCl.allocated(call.read(inputs.get(inputs.size() - 1)), call.record);
    }
  }

  /** As a sub-buffer does, and an image may. */
  private boolean liesInAnother(GpuCall call) {
    return inputs.contains(Question.MEMORY_PARENT) && call.read(Question.MEMORY_PARENT) != 0;
  }
}
