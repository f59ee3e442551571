package dev.gpuagent.instrumentation.cuda;

import dev.gpuagent.backends.cuda.Cuda;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.Device;
import java.util.List;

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
  public List<Attribute> after(Arguments arguments, Cuda cuda, List<Attribute> noted) {
    long hash = arguments.contentHash(1);
    Device device = cuda.useCurrentDevice();
    return hash == 0
        ? noted
        : List.of(
            Attribute.of(Attribute.SOURCE_HASH, (hash << 16) + (device == null ? 0 : device.id())));
  }
}
