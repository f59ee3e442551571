package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.recorder.Allocations;

/**
 * A function of the virtual memory API. Such memory belongs to the line that created it, and lasts
 * until it is both released and unmapped.
 */
final class MappedMemory extends CudaFunction {
  private static final Input FIRST = Input.number(0);
  private static final Input MADE = Input.output(0);
  private static final Input SIZE = Input.number(1);
  private static final Input MAPPED = Input.number(3);

  /** The second word of CUmemAllocationProp is a type of location, and above that its id. */
  private static final Input PROPERTIES = Input.struct(2, 2);

  private static final int ON_DEVICE = 1;

  private final Step step;

  /** What it does. */
  enum Step {
    CREATE(CallKind.ALLOCATE, MADE, SIZE, PROPERTIES),
    MAP(CallKind.ALLOCATE, FIRST, SIZE, MAPPED),
    RETAIN(CallKind.ALLOCATE, MADE),
    UNMAP(CallKind.RELEASE, FIRST, SIZE),
    RELEASE(CallKind.RELEASE, FIRST);

    private final CallKind kind;

    @SuppressWarnings("ImmutableEnumChecker") // No one changes it.
    private final Input[] inputs;

    Step(CallKind kind, Input... inputs) {
      this.kind = kind;
      this.inputs = inputs;
    }
  }

  MappedMemory(Step step) {
    super(step.kind, Status.DRIVER, step.inputs);
    this.step = step;
  }

  @Override
  void after(GpuCall call, Cuda cuda) {
    Allocations table = cuda.memory.byHandle;
    switch (step) {
      case CREATE -> create(call, cuda);
      case MAP -> {
        call.record.bytes = call.read(SIZE);
        table.aliased(call.read(FIRST), call.read(MAPPED), call.read(SIZE), call.record.endNs);
      }
      case RETAIN -> table.retained(call.read(MADE));
      case UNMAP -> unmap(call, table);
      case RELEASE -> call.released(table, call.read(FIRST));
    }
  }

  @Override
  void lackedMemory(GpuCall call, Cuda cuda) {
    cuda.lackedMemory(call, MemoryKind.DEVICE, step == Step.CREATE ? call.read(SIZE) : 0);
  }

  /** It needs no context. Where a binding hides the location, it is the thread's device. */
  private static void create(GpuCall call, Cuda cuda) {
    long location = call.read(PROPERTIES, 1);
    int type = (int) location;
    Device device =
        type == ON_DEVICE ? cuda.use((int) (location >> Integer.SIZE)) : cuda.useDeviceOf(call);
    MemoryKind kind = type > ON_DEVICE ? MemoryKind.PINNED : MemoryKind.DEVICE;
    call.allocated(cuda.memory.byHandle, call.read(MADE), call.read(SIZE), device, kind);
  }

  /** One call may end several mappings that lie side by side. */
  private static void unmap(GpuCall call, Allocations table) {
    long end = call.read(FIRST) + call.read(SIZE);
    for (long at = call.read(FIRST), bytes;
        at < end && (bytes = table.bytesOf(at)) > 0;
        at += bytes) {
      call.released(table, at);
    }
  }
}
