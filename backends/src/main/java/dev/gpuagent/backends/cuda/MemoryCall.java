package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Uploads;
import dev.gpuagent.model.CallKind;

/** An allocation of device memory, or its release. */
final class MemoryCall extends CudaFunction {
  private final boolean isPitched;

  /** The inputs begin with the address and the size, or for that the pitch and the height. */
  private MemoryCall(CallKind kind, Status status, boolean isPitched, Input... inputs) {
    super(kind, status, inputs);
    this.isPitched = isPitched;
  }

  static CudaFunction allocate(Status status) {
    return new MemoryCall(
        CallKind.ALLOCATE,
        status,
        false,
        Input.output(0),
        Input.number(1),
        Uploads.makesMemory(0, 1));
  }

  /** The pitch that the driver chose, times the height. */
  static CudaFunction allocatePitched(Status status) {
    return new MemoryCall(
        CallKind.ALLOCATE, status, true, Input.output(0), Input.words(1, 1), Input.number(3));
  }

  static CudaFunction free(Status status) {
    return new MemoryCall(CallKind.RELEASE, status, false, Input.number(0));
  }

  @Override
  void before(GpuCall call, Cuda cuda) {
    if (kind == CallKind.RELEASE) {
      long address = call.read(inputs.get(0));
      call.record.bytes = cuda.memory().released(address, call.record.startNs);
      call.record.note = call.record.bytes == 0 ? 0 : address;
    }
  }

  @Override
  void after(GpuCall call, Cuda cuda) {
    if (kind == CallKind.ALLOCATE) {
      call.record.note = call.read(inputs.get(0));
      call.record.bytes = call.read(inputs.get(1)) * (isPitched ? call.read(inputs.get(2)) : 1);
      cuda.allocated(call.record);
    }
  }
}
