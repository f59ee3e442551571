package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Symbols;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings a kernel's local memory, which only its function tells for sure, from its launch to
 * CUPTI's record of it. On the way it is the call's {@code bytes} less one, which a launch has no
 * other use for.
 */
final class LocalMemory {
  /** In place of the function's position. */
  static final int WITHIN = Input.RESULT;

  private static final int REMEMBERED = 256;

  private final Symbols symbols;
  private final @Nullable Joined[] latest = new Joined[REMEMBERED];

  /** A kernel's id, what its call carried, and the id of the kernel with that. */
  private record Joined(long kernel, long carried, long result) {}

  /** cuda_calls.c answers it for a hook. */
  private static final class Question extends Input {
    private final int functionAt;

    Question(int functionAt) {
      super(FIRST_OWN_KIND, FIRST_OWN_KIND, functionAt, 0);
      this.functionAt = functionAt;
    }

    @Override
    protected long read(Invocation call, int word) {
      Attribute local =
          functionAt == WITHIN
              ? null
              : Attribute.find(Cuda.of(call).functions.attributesOf(valueIn(call)), Geometry.LOCAL);
      return local == null ? 0 : local.number() + 1;
    }
  }

  LocalMemory(Symbols symbols) {
    this.symbols = symbols;
  }

  static Input ofFunctionAt(int argument) {
    return new Question(argument);
  }

  /** Follows a launch that has worked. */
  static void carry(GpuCall launch, Input question) {
    launch.record.bytes = launch.read(question);
  }

  /** Gives the operation, which it changes. For one thread. */
  FlatRecord join(FlatRecord call, FlatRecord operation) {
    if (call.callKind == CallKind.LAUNCH
        && call.bytes != 0
        && operation.kind == OperationKind.KERNEL) {
      int slot = Long.hashCode(operation.kernel) & (REMEMBERED - 1);
      Joined known = latest[slot];
      if (known == null || known.kernel != operation.kernel || known.carried != call.bytes) {
        Kernel kernel = symbols.kernelOf(operation);
        List<Attribute> attributes = new ArrayList<>(kernel.attributes());
        attributes.add(Attribute.of(Geometry.LOCAL, call.bytes - 1));
        long id = symbols.kernels.idOf(new Kernel(kernel.name(), attributes));
        known = new Joined(operation.kernel, call.bytes, id);
        latest[slot] = known;
      }
      operation.kernel = known.result;
    }
    return operation;
  }
}
