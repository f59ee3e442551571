package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.model.CallKind;

/** An allocation of device memory, or its release. */
final class MemoryCall extends CudaFunction {
  /** The size of an allocation is the product of the inputs after the address. */
  private MemoryCall(CallKind kind, Status status, Input... addressAndSizes) {
    super(kind, status, addressAndSizes);
  }

  static CudaFunction allocate(Status status) {
    return new MemoryCall(CallKind.ALLOCATE, status, Input.output(0), Input.number(1));
  }

  /** The pitch that the driver chose, times the height. */
  static CudaFunction allocatePitched(Status status) {
    return new MemoryCall(
        CallKind.ALLOCATE, status, Input.output(0), Input.words(1, 1), Input.number(3));
  }

  static CudaFunction free(Status status) {
    return new MemoryCall(CallKind.RELEASE, status, Input.number(0));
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
      call.record.bytes =
          call.read(inputs.get(1)) * (inputs.size() > 2 ? call.read(inputs.get(2)) : 1);
      cuda.allocated(call.record);
    }
  }
}
