package dev.gpuagent.backends.cuda;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/** The steps that every recorded CUDA call takes. */
interface CudaHandler extends Handler, Handler.Exit {
  CallKind kind();

  Status status();

  /** What CUDA events are to time, where CUPTI is missing. */
  default @Nullable Submission submission(Arguments arguments, Cuda cuda) {
    return null;
  }

  /** Precedes the native call. */
  default void before(Invocation call, Cuda cuda) {}

  /** Follows a native call that worked. */
  default void after(Arguments arguments, Cuda cuda, FlatRecord record) {}

  @Override
  default boolean causesWork() {
    return kind().operation() != OperationKind.OTHER;
  }

  @Override
  default Exit enter(Invocation call) {
    Cuda cuda = CudaBackend.of(call);
    Arguments arguments = call.arguments();
    // All but the driver's own functions start the driver themselves.
    cuda.prepare(status() != Status.DRIVER);
    FlatRecord record = call.record(kind());
    before(call, cuda);
    Submission submission = cuda.needsSubmissions() ? submission(arguments, cuda) : null;
    call.restore = CudaHandler::leave;
    call.carried =
        cuda.begin(
            record,
            submission == null
                ? null
                : cuda.asMeantBy(arguments.function(), call.name(), submission));
    return this;
  }

  @Override
  default @Nullable Object exit(Invocation call, @Nullable Object result) {
    conclude(call, result, CudaBackend.of(call));
    ((Ending) requireNonNull(call.carried)).end(call.record);
    return result;
  }

  @Override
  default int claims(boolean recorded) {
    return CudaBackend.CLAIM;
  }

  @Override
  default boolean outline(Signature shape) {
    return true;
  }

  @Override
  default void replay(Invocation call, @Nullable Object result) {
    Cuda cuda = CudaBackend.of(call);
    cuda.prepare(false);
    FlatRecord record = call.record(kind());
    before(call, cuda);
    conclude(call, result, cuda);
    cuda.post(record, requireNonNull(call.arguments().message()).handle());
  }

  private void conclude(Invocation call, @Nullable Object result, Cuda cuda) {
    call.fail(status().errorOf(result, cuda));
    if (call.record.error == 0) {
      after(call.arguments(), cuda, call.record);
    }
  }

  private static @Nullable Object leave(Invocation call, @Nullable Object result) {
    if (call.afterwards != null) {
      call.afterwards.run();
    }
    ((Ending) requireNonNull(call.carried)).leave();
    return result;
  }
}
