package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Uploads;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryKind;

/** An allocation that has an address, or its release. */
final class MemoryCall extends CudaFunction {
  private static final Input ROWS = Input.number(3);

  private final MemoryKind memory;

  /** The inputs begin with the address and the size, or for that the pitch. */
  private MemoryCall(CallKind kind, Status status, MemoryKind memory, Input... inputs) {
    super(kind, status, inputs);
    this.memory = memory;
  }

  static CudaFunction allocate(Status status, MemoryKind memory) {
    return new MemoryCall(
        CallKind.ALLOCATE,
        status,
        memory,
        Input.output(0),
        Input.number(1),
        Uploads.makesMemory(0, 1));
  }

  /** The pitch that the driver chose, times the height. The last input is the width. */
  static CudaFunction allocatePitched(Status status) {
    return new MemoryCall(
        CallKind.ALLOCATE,
        status,
        MemoryKind.DEVICE,
        Input.output(0),
        Input.words(1, 1),
        ROWS,
        Input.number(2));
  }

  /** Pins memory that the program has already. */
  static CudaFunction register(Status status) {
    return new MemoryCall(
        CallKind.ALLOCATE, status, MemoryKind.PINNED, Input.address(0), Input.number(1));
  }

  static CudaFunction free(Status status) {
    return new MemoryCall(CallKind.RELEASE, status, MemoryKind.DEVICE, Input.address(0));
  }

  /** A binding may clear the pointer that it frees. */
  @Override
  void before(GpuCall call, Cuda cuda) {
    call.handle = kind == CallKind.RELEASE ? call.read(inputs.get(0)) : 0;
  }

  @Override
  void after(GpuCall call, Cuda cuda) {
    if (kind == CallKind.RELEASE) {
      call.released(cuda.memory.byAddress, call.handle);
      return;
    }
    Device device = cuda.useDeviceOf(call);
    long bytes = call.read(inputs.get(1)) * (isPitched() ? call.read(ROWS) : 1);
    call.allocated(cuda.memory.byAddress, call.read(inputs.get(0)), bytes, device, memory);
  }

  @Override
  void lackedMemory(GpuCall call, Cuda cuda) {
    if (kind == CallKind.ALLOCATE) {
      long bytes =
          isPitched() ? call.read(ROWS) * call.read(inputs.get(3)) : call.read(inputs.get(1));
      cuda.lackedMemory(call, memory, bytes);
    }
  }

  private boolean isPitched() {
    return inputs.contains(ROWS);
  }
}
