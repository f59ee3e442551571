package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.recorder.FlatRecord;

/** Loading a module, which may compile it. Each device needs its own, so that is no repeat. */
final class LoadModule implements CudaHandler {
  @Override
  public CallKind kind() {
    return CallKind.COMPILE;
  }

  @Override
  public Status status() {
    return Status.DRIVER;
  }

  @Override
  public boolean outline(Signature shape) {
    shape.arity = 2;
    shape.note(Signature.Note.TEXT_HASH, 1, 0);
    return true;
  }

  @Override
  public void after(Arguments arguments, Cuda cuda, FlatRecord record) {
    long hash = arguments.contentHash(1);
    Device device = cuda.useCurrentDevice();
    record.note = hash == 0 ? 0 : (hash << 16) + (device == null ? 0 : device.id());
  }
}
