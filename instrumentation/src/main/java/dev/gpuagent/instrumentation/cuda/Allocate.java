package dev.gpuagent.instrumentation.cuda;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.backends.MemoryLedger;
import dev.gpuagent.backends.cuda.Cuda;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.Device;
import java.util.List;

/** An allocation of device memory, whose address comes back in the first parameter. */
record Allocate(Size size, Status status) implements CudaHandler {
  enum Size {
    BYTES,
    /** The pitch that the driver chose, times the height. */
    PITCHED
  }

  @Override
  public CallKind kind() {
    return CallKind.ALLOCATE;
  }

  @Override
  public List<Attribute> after(Arguments arguments, Cuda cuda, List<Attribute> noted) {
    long address = arguments.output(0);
    long bytes =
        size == Size.BYTES
            ? arguments.number(1)
            : arguments.read(requireNonNull(arguments.pointer(1)), 0) * arguments.number(3);
    Device device = cuda.useCurrentDevice();
    if (device != null && address != 0) {
      cuda.memory().allocated(address, device, bytes, System.nanoTime());
    }
    return MemoryLedger.describe(address, bytes);
  }
}
