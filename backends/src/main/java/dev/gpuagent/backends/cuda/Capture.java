package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.model.CallKind;

/** Beginning or ending the capture of a stream into a graph. */
final class Capture extends CudaFunction {
  private final boolean begins;

  Capture(boolean begins, Status status) {
    super(CallKind.OTHER, status);
    this.begins = begins;
  }

  /** A capture ends even if the call fails. */
  @Override
  void before(GpuCall call, Cuda cuda) {
    if (!begins) {
      cuda.captures.end(call.record.startNs);
    }
  }

  @Override
  void after(GpuCall call, Cuda cuda) {
    if (begins) {
      cuda.captures.begin(call.record.startNs);
    }
  }
}
