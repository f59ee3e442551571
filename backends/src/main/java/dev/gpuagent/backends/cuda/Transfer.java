package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.Uploads;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Work;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A copy or a memset of the driver or the runtime. Its name tells how to read its parameters. */
final class Transfer extends CudaFunction {

  private static final Map<Character, String> PLACES =
      Map.of('H', "host", 'D', "device", 'A', "array");
  private static final List<String> RUNTIME_DIRECTIONS =
      List.of("host to host", "host to device", "device to host", "device to device");

  private final boolean copies;
  private final boolean async;
  private final boolean blocks;

  /** What is left of the name, as "HtoD", "2DToArray" or "D2D16". */
  private final String form;

  Transfer(String name, Status status) {
    super(
        name.startsWith("Memcpy") ? CallKind.COPY : CallKind.FILL, status, effectsOf(name, status));
    this.copies = kind == CallKind.COPY;
    this.async = name.endsWith("Async");
    this.form = name.substring("Memcpy".length()).replace("Async", "");
    this.blocks = copies && !async && touchesHost(direction(null));
  }

  /**
   * Of the forms with one dimension. Only a source that the call says is the host's may be read.
   */
  private static Input[] effectsOf(String name, Status status) {
    Input target = Uploads.changesMemory(0, 2, 1);
    Input source = Uploads.changesMemory(1, 2, 1);
    return switch (name.replace("Async", "")) {
      case "MemcpyHtoD" -> new Input[] {Uploads.upload(1, Uploads.NONE, 0, 2, Uploads.NONE)};
      case "Memcpy" ->
          status == Status.RUNTIME
              ? new Input[] {Uploads.upload(1, Uploads.NONE, 0, 2, 3)}
              : new Input[] {target, source};
      case "MemcpyDtoH", "MemcpyDtoD" -> new Input[] {target, source};
      case "Memset", "MemsetD8" -> new Input[] {target};
      case "MemsetD16" -> new Input[] {Uploads.changesMemory(0, 2, Short.BYTES)};
      case "MemsetD32" -> new Input[] {Uploads.changesMemory(0, 2, Integer.BYTES)};
      default -> new Input[0];
    };
  }

  /** Where the direction is not told, CUPTI's record takes this back for a copy between devices. */
  @Override
  void before(GpuCall call, Cuda cuda) {
    call.record.blocking = blocks;
  }

  @Override
  void prepare(Invocation call, Cuda cuda) {
    call.record.blocking = blocks && (!hasKind() || touchesHost(direction(call.arguments())));
  }

  @Override
  Submission submission(Arguments arguments, Cuda cuda) {
    long stream = async ? arguments.number(arguments.count() - 1) : 0;
    return new Submission(
        stream,
        Work.of(
            copies ? OperationKind.COPY : OperationKind.FILL,
            copies ? direction(arguments) : "memset",
            bytes(arguments)));
  }

  /** Without the arguments, as far as the name tells. */
  private String direction(@Nullable Arguments arguments) {
    if (form.length() == 4 && form.startsWith("to", 1)) {
      return PLACES.get(form.charAt(0)) + " to " + PLACES.get(form.charAt(3));
    } else if (form.contains("Peer")) {
      return "peer to peer";
    }
    long told =
        arguments != null && hasKind() ? arguments.number(arguments.count() - (async ? 2 : 1)) : -1;
    return told >= 0 && told < RUNTIME_DIRECTIONS.size()
        ? RUNTIME_DIRECTIONS.get((int) told)
        : "copy";
  }

  /**
   * As a rule the sizes come last, but for the direction and the stream. 0 where they are in a
   * structure.
   */
  private long bytes(Arguments arguments) {
    if (form.equals("Batch")) {
      Object sizes = arguments.pointer(2);
      return sizes == null
          ? 0
          : IntStream.range(0, (int) arguments.number(3))
              .mapToLong(i -> arguments.read(sizes, i))
              .sum();
    } else if (form.equals("WithAttributes") || form.endsWith("Symbol")) {
      return arguments.number(2);
    } else if (form.startsWith("3D")
        || (copies && status == Status.DRIVER && form.startsWith("2D"))) {
      return 0;
    }
    int last = arguments.count() - 1 - (async ? 1 : 0) - (hasKind() ? 1 : 0);
    long element = form.endsWith("32") ? 4 : form.endsWith("16") ? 2 : 1;
    return element
        * arguments.number(last)
        * (form.contains("2D") ? arguments.number(last - 1) : 1);
  }

  static boolean touchesHost(String direction) {
    return direction.contains("host") || direction.equals("copy");
  }

  private boolean hasKind() {
    return copies
        && status == Status.RUNTIME
        && !form.contains("Peer")
        && !form.startsWith("3D")
        && !form.equals("Batch")
        && !form.equals("WithAttributes");
  }
}
