package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;

/** Loading a module, which may compile it. Each device needs its own, so that is no repeat. */
final class LoadModule extends CudaFunction {
  private static final Input IMAGE = Input.textHash(1);

  LoadModule() {
    super(CallKind.COMPILE, Status.DRIVER, IMAGE);
  }

  @Override
  void after(GpuCall call, Cuda cuda) {
    cuda.functions.forget();
    long hash = call.read(IMAGE);
    Device device = cuda.useCurrentDevice();
    call.record.note = hash == 0 ? 0 : (hash << 16) + (device == null ? 0 : device.id());
  }
}
