package dev.gpuagent.backends.opencl;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Uploads;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.MemoryKind;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An allocation, a release, or without a kind one more reference. */
final class MemoryCall extends ClFunction {
  private static final Input MADE = Input.number(Input.RESULT);

  /** Null unless it takes memory. */
  private final @Nullable Request request;

  /** The size that was asked for is null for an image or a pipe. */
  private record Request(MemoryKind kind, Input size, @Nullable Input asked, Input device) {}

  /** The first input is the handle. */
  private MemoryCall(
      Entry entry,
      @Nullable CallKind kind,
      Returns returns,
      @Nullable Request request,
      Input... inputs) {
    super(entry, kind, Role.RECORD, returns, inputsOf(request, inputs));
    this.request = request;
  }

  static ClFunction createBuffer(Entry entry, int size) {
    return create(entry, Input.number(size));
  }

  static ClFunction create(Entry entry) {
    return create(entry, null);
  }

  private static ClFunction create(Entry entry, @Nullable Input asked) {
    return new MemoryCall(
        entry,
        CallKind.ALLOCATE,
        Returns.HANDLE_AND_STATUS,
        new Request(MemoryKind.DEVICE, Question.MEMORY_SIZE, asked, Question.CONTEXT_DEVICE),
        MADE,
        // It may have the handle of an earlier one.
        Uploads.changesBuffer(Input.RESULT),
        Question.MEMORY_PARENT);
  }

  static ClFunction createSubBuffer(Entry entry) {
    return new MemoryCall(
        entry, CallKind.ALLOCATE, Returns.HANDLE_AND_STATUS, null, MADE, Question.MEMORY_PARENT);
  }

  static ClFunction allocateOnHost(Entry entry) {
    return allocate(
        entry, Returns.HANDLE_AND_STATUS, MemoryKind.PINNED, 2, Question.CONTEXT_DEVICE);
  }

  static ClFunction allocateShared(Entry entry) {
    return allocate(entry, Returns.HANDLE, MemoryKind.MANAGED, 2, Question.CONTEXT_DEVICE);
  }

  static ClFunction allocateUnified(Entry entry, MemoryKind kind) {
    return allocate(entry, Returns.HANDLE_AND_STATUS, kind, 3, Question.MEMORY_DEVICE);
  }

  static ClFunction retain(Entry entry) {
    return new MemoryCall(entry, null, Returns.STATUS, null, FIRST);
  }

  static ClFunction release(Entry entry, Returns returns, int argument) {
    return new MemoryCall(entry, CallKind.RELEASE, returns, null, Input.number(argument));
  }

  /** A binding may clear the handle that it releases. */
  @Override
  void before(GpuCall call, OpenCl openCl) {
    if (kind == null) {
      openCl.memory.retained(call.read(FIRST));
    } else if (kind == CallKind.RELEASE) {
      call.handle = call.read(inputs.get(0));
    }
  }

  @Override
  void after(GpuCall call, OpenCl openCl) {
    if (kind == CallKind.RELEASE) {
      call.released(openCl.memory, call.handle);
    } else if (kind != null && call.read(MADE) == 0) {
      call.fail("no memory was allocated");
      failed(call, openCl, ClErrors.NO_MEMORY);
    } else if (liesInAnother(call)) {
      openCl.memory.aliased(
          call.read(MADE), call.read(Question.MEMORY_PARENT), 0, call.record.endNs);
    } else if (request != null) {
      long bytes = call.read(request.size);
      call.allocated(
          openCl.memory,
          call.read(MADE),
          bytes,
          openCl.deviceOf(call.read(request.device)),
          request.kind);
    }
  }

  /** A size of 0 fails in the same ways as one that is too large. */
  @Override
  void failed(GpuCall call, OpenCl openCl, int status) {
    if (request != null && ClErrors.mayLackMemory(status)) {
      long asked = request.asked == null ? 0 : call.read(request.asked);
      if (asked != 0 || request.asked == null) {
        openCl.lackedMemory(call, openCl.deviceOf(call.read(request.device)), request.kind, asked);
      }
    }
  }

  /** As a sub-buffer does, and an image may. */
  private boolean liesInAnother(GpuCall call) {
    return inputs.contains(Question.MEMORY_PARENT) && call.read(Question.MEMORY_PARENT) != 0;
  }

  private static ClFunction allocate(
      Entry entry, Returns returns, MemoryKind kind, int size, Input device) {
    Input asked = Input.number(size);
    return new MemoryCall(
        entry, CallKind.ALLOCATE, returns, new Request(kind, asked, asked, device), MADE);
  }

  private static List<Input> inputsOf(@Nullable Request request, Input... first) {
    Stream<Input> asked =
        request == null
            ? Stream.empty()
            : Stream.of(
                request.size, requireNonNullElse(request.asked, request.size), request.device);
    return Stream.concat(Stream.of(first), asked).distinct().toList();
  }
}
