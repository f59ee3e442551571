package dev.gpuagent.backends.cuda;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.GpuFunction;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.Uploads;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.recorder.FlatRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function of CUDA's. As it is, it describes one whose arguments are of no interest, as CUPTI
 * tells what came of it. An input, and all arguments before it, must be as wide as a pointer.
 */
class CudaFunction extends GpuFunction {
  private static final Exit LEAVE = CudaFunction::leave;

  final Status status;
  private final CallKind recordedAs;

  CudaFunction(CallKind kind, Status status, Input... inputs) {
    super(kind, List.of(inputs));
    this.status = status;
    recordedAs = kind;
  }

  /** What CUDA events are to time, where CUPTI is missing. */
  @Nullable Submission submission(Arguments arguments, Cuda cuda) {
    return null;
  }

  /** Precedes a call that bytecode interception sees. */
  void prepare(Invocation call, Cuda cuda) {}

  /** Notes what is known before the call. */
  void before(GpuCall call, Cuda cuda) {}

  /** Follows a call that has worked. */
  void after(GpuCall call, Cuda cuda) {
    if (kind == CallKind.OTHER) {
      cuda.useCurrentDevice();
    }
  }

  /** Follows a call that has failed for want of memory. */
  void lackedMemory(GpuCall call, Cuda cuda) {
    cuda.lackedMemory(call, MemoryKind.DEVICE, 0);
  }

  @Override
  public final boolean causesWork() {
    return recordedAs.operation() != OperationKind.OTHER;
  }

  @Override
  public final Exit enter(Invocation call) {
    Cuda cuda = Cuda.of(call);
    Arguments arguments = call.arguments();
    // All but the driver's own functions start the driver themselves.
    cuda.prepare(status != Status.DRIVER);
    FlatRecord record = call.record(recordedAs);
    before(call, cuda);
    prepare(call, cuda);
    Submission submission = cuda.needsSubmissions() ? submission(arguments, cuda) : null;
    call.restore = LEAVE;
    call.carried =
        cuda.begin(
            record,
            submission == null
                ? null
                : cuda.asMeantBy(arguments.function(), call.name(), submission));
    return this;
  }

  @Override
  public final @Nullable Object exit(Invocation call, @Nullable Object result) {
    conclude(call, result instanceof Integer code ? code : 0);
    ((Ending) requireNonNull(call.carried)).end(call.record);
    return result;
  }

  @Override
  public final void replay(GpuCall call, int code) {
    Cuda.of(call).prepare(false);
    before(call, Cuda.of(call));
    conclude(call, code);
  }

  @Override
  public final void post(GpuCall call, long correlation) {
    Cuda.of(call).post(call.record, correlation);
  }

  /** Whether it may end a context, load code, and take memory, as cuda_calls.c asks. */
  @Override
  public int[] hookDetails() {
    return new int[] {0, kind == CallKind.COMPILE ? 1 : 0, kind == CallKind.ALLOCATE ? 1 : 0};
  }

  private void conclude(GpuCall call, int code) {
    Cuda cuda = Cuda.of(call);
    if (code != 0 && status != Status.NONE) {
      call.fail(status == Status.DRIVER ? cuda.errorName(code) : "error " + code);
      if (code == outOfMemory(call)) {
        lackedMemory(call, cuda);
      }
    }
    if (call.record.error == 0) {
      after(call, cuda);
      Uploads.follow(call, inputs);
    }
  }

  /** The driver, the runtime and most libraries agree on this code. */
  private static int outOfMemory(GpuCall call) {
    String function = call.session().recorder.symbols.names.get(call.record.call);
    return function.startsWith("cublas") ? 3 : function.startsWith("curand") ? 102 : 2;
  }

  private static @Nullable Object leave(Invocation call, @Nullable Object result) {
    if (call.afterwards != null) {
      call.afterwards.run();
    }
    ((Ending) requireNonNull(call.carried)).leave();
    return result;
  }

  /** Whose status codes a function returns. */
  enum Status {
    DRIVER,
    RUNTIME,
    LIBRARY,
    NONE
  }
}
