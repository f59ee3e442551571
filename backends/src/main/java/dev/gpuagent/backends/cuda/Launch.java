package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Work;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways to launch a kernel or a graph. */
final class Launch extends CudaFunction {
  private static final int STREAM_WORD_IN_CONFIG = 4;

  private final Way way;

  enum Way {
    KERNEL,
    /** Its sizes and stream are in a CUlaunchConfig. */
    CONFIGURED,
    LEGACY,
    LEGACY_ON_STREAM,
    GRAPH,
    /** The runtime's, whose kernel only the driver's call within it names. */
    RUNTIME
  }

  Launch(Way way) {
    super(
        way == Way.GRAPH ? CallKind.LIBRARY : CallKind.LAUNCH,
        way == Way.RUNTIME ? Status.RUNTIME : Status.DRIVER,
        way == Way.GRAPH ? new Input[0] : new Input[] {LocalMemory.ofFunctionAt(functionAt(way))});
    this.way = way;
  }

  private static int functionAt(Way way) {
    return way == Way.RUNTIME ? LocalMemory.WITHIN : way == Way.CONFIGURED ? 1 : 0;
  }

  @Override
  void after(GpuCall call, Cuda cuda) {
    if (way != Way.GRAPH) {
      LocalMemory.carry(call, inputs.get(0));
    }
  }

  @Override
  @Nullable Submission submission(Arguments arguments, Cuda cuda) {
    return switch (way) {
      case KERNEL -> withSizes(arguments, cuda);
      case CONFIGURED -> {
        Object config = arguments.pointer(0);
        yield kernel(
            config == null ? 0 : arguments.read(config, STREAM_WORD_IN_CONFIG),
            cuda.functionName(arguments.number(1)));
      }
      case LEGACY -> kernel(0, cuda.functionName(arguments.number(0)));
      case LEGACY_ON_STREAM -> kernel(arguments.number(3), cuda.functionName(arguments.number(0)));
      case GRAPH -> kernel(arguments.number(1), Work.GRAPH);
      case RUNTIME -> null;
    };
  }

  private static Submission withSizes(Arguments arguments, Cuda cuda) {
    long function = arguments.number(0);
    Attribute dynamic = Attribute.of(Geometry.DYNAMIC_SHARED, arguments.number(7) & 0xFFFF_FFFFL);
    return new Submission(
        arguments.number(8),
        new Work(
            OperationKind.KERNEL,
            cuda.functionName(function),
            0,
            size(arguments, 1),
            size(arguments, 4)),
        () -> {
          List<Attribute> attributes = new ArrayList<>(cuda.functions.attributesOf(function));
          attributes.add(dynamic);
          return attributes;
        });
  }

  private static Submission kernel(long stream, String name) {
    return new Submission(stream, Work.of(OperationKind.KERNEL, name, 0));
  }

  private static Dim3 size(Arguments arguments, int first) {
    return new Dim3(
        arguments.number(first), arguments.number(first + 1), arguments.number(first + 2));
  }
}
