package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;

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
  public boolean outline(Signature shape) {
    shape.arity = size == Size.BYTES ? 2 : 4;
    shape.note(Signature.Note.WORDS, 0, 1);
    if (size == Size.PITCHED) {
      shape.note(Signature.Note.WORDS, 1, 1);
    }
    return true;
  }

  @Override
  public void after(Arguments arguments, Cuda cuda, FlatRecord record) {
    record.note = arguments.output(0);
    record.bytes =
        size == Size.BYTES ? arguments.number(1) : arguments.word(1, 0) * arguments.number(3);
    cuda.allocated(record);
  }
}
