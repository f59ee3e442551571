package dev.gpuagent.instrumentation.cuda;

import dev.gpuagent.backends.HostCall;
import dev.gpuagent.backends.cuda.Cuda;
import dev.gpuagent.backends.cuda.Ending;
import dev.gpuagent.backends.cuda.Submission;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.CallKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps that every recorded CUDA call takes. */
interface CudaHandler extends Handler {
  CallKind kind();

  Status status();

  /** What CUDA events are to time, where CUPTI is missing. */
  default @Nullable Submission submission(Arguments arguments, Cuda cuda) {
    return null;
  }

  /** Precedes the native call, even one that is dropped, and gives what to note on it. */
  default List<Attribute> before(Arguments arguments, Cuda cuda) {
    return List.of();
  }

  /** Follows a native call that worked, and gives what to note on it instead. */
  default List<Attribute> after(Arguments arguments, Cuda cuda, List<Attribute> noted) {
    return noted;
  }

  @Override
  default @Nullable Exit enter(Invocation invocation) {
    Cuda cuda = invocation.session.cuda();
    Arguments arguments = invocation.arguments;
    // All but the driver's own functions start the driver themselves.
    cuda.prepare(status() != Status.DRIVER);
    List<Attribute> noted = before(arguments, cuda);
    Submission submission = cuda.needsSubmissions() ? submission(arguments, cuda) : null;
    // CUPTI reports a call's work whether or not the call is recorded.
    boolean timesWork =
        submission != null || (cuda.needsSubmissions() && kind() == CallKind.LIBRARY);
    HostCall call = invocation.record(kind(), timesWork);
    Ending ending = call == null ? null : cuda.begin(call, submission);
    return result -> {
      try {
        String error = status().errorOf(result, cuda);
        List<Attribute> attributes =
            error == null && !(result instanceof Throwable) ? after(arguments, cuda, noted) : noted;
        if (call != null) {
          call.attributes = attributes;
          call.error = call.error != null ? call.error : error;
        }
      } finally {
        if (ending != null) {
          ending.end();
        }
      }
      return result;
    };
  }
}
