package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Work;

/** The driver's ways to launch a kernel or a graph. */
final class Launch extends CudaFunction {
  private static final int STREAM_WORD_IN_CONFIG = 4;

  private final Way way;

  enum Way {
    KERNEL,
    /** Its sizes and stream are in a CUlaunchConfig. */
    CONFIGURED,
    LEGACY,
    LEGACY_ON_STREAM,
    GRAPH
  }

  Launch(Way way) {
    super(way == Way.GRAPH ? CallKind.LIBRARY : CallKind.LAUNCH, Status.DRIVER);
    this.way = way;
  }

  @Override
  Submission submission(Arguments arguments, Cuda cuda) {
    return switch (way) {
      case KERNEL ->
          new Submission(
              arguments.number(8),
              new Work(
                  OperationKind.KERNEL,
                  cuda.functionName(arguments.number(0)),
                  0,
                  size(arguments, 1),
                  size(arguments, 4)));
      case CONFIGURED -> {
        Object config = arguments.pointer(0);
        yield kernel(
            config == null ? 0 : arguments.read(config, STREAM_WORD_IN_CONFIG),
            cuda.functionName(arguments.number(1)));
      }
      case LEGACY -> kernel(0, cuda.functionName(arguments.number(0)));
      case LEGACY_ON_STREAM -> kernel(arguments.number(3), cuda.functionName(arguments.number(0)));
      case GRAPH -> kernel(arguments.number(1), Work.GRAPH);
    };
  }

  private static Submission kernel(long stream, String name) {
    return new Submission(stream, Work.of(OperationKind.KERNEL, name, 0));
  }

  private static Dim3 size(Arguments arguments, int first) {
    return new Dim3(
        arguments.number(first), arguments.number(first + 1), arguments.number(first + 2));
  }
}
