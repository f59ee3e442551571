package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Work;
import java.util.List;
import java.util.Map;

/** A copy or a memset of the driver or the runtime. Its name tells how to read its parameters. */
final class Transfer implements CudaHandler {

  private static final Map<Character, String> PLACES =
      Map.of('H', "host", 'D', "device", 'A', "array");
  private static final List<String> RUNTIME_DIRECTIONS =
      List.of("host to host", "host to device", "device to host", "device to device");

  private final Status status;
  private final boolean copies;
  private final boolean async;

  /** What is left of the name, as "HtoD", "2DToArray" or "D2D16". */
  private final String form;

  Transfer(String name, Status status) {
    this.status = status;
    this.copies = name.startsWith("Memcpy");
    this.async = name.endsWith("Async");
    this.form = name.substring("Memcpy".length()).replace("Async", "");
  }

  @Override
  public CallKind kind() {
    return copies ? CallKind.COPY : CallKind.FILL;
  }

  @Override
  public Status status() {
    return status;
  }

  @Override
  public void before(Invocation call, Cuda cuda) {
    // Where the direction is not told, CUPTI's record takes this back for a copy between devices.
    String direction = copies && !async ? direction(call.arguments()) : "";
    call.record.blocking = direction.contains("host") || direction.equals("copy");
  }

  @Override
  public Submission submission(Arguments arguments, Cuda cuda) {
    long stream = async ? arguments.number(arguments.count() - 1) : 0;
    return new Submission(
        stream,
        Work.of(kind().operation(), copies ? direction(arguments) : "memset", bytes(arguments)));
  }

  private String direction(Arguments arguments) {
    if (form.length() == 4 && form.startsWith("to", 1)) {
      return PLACES.get(form.charAt(0)) + " to " + PLACES.get(form.charAt(3));
    } else if (form.contains("Peer")) {
      return "peer to peer";
    }
    long kind = hasKind() ? arguments.number(arguments.count() - (async ? 2 : 1)) : -1;
    return kind >= 0 && kind < RUNTIME_DIRECTIONS.size()
        ? RUNTIME_DIRECTIONS.get((int) kind)
        : "copy";
  }

  /** The sizes come last, but for the direction and the stream. 0 where they are in a structure. */
  private long bytes(Arguments arguments) {
    if (form.startsWith("3D") || (copies && status == Status.DRIVER && form.startsWith("2D"))) {
      return 0;
    }
    int last = arguments.count() - 1 - (async ? 1 : 0) - (hasKind() ? 1 : 0);
    long element = form.endsWith("32") ? 4 : form.endsWith("16") ? 2 : 1;
    return element
        * arguments.number(last)
        * (form.contains("2D") ? arguments.number(last - 1) : 1);
  }

  private boolean hasKind() {
    return copies && status == Status.RUNTIME && !form.contains("Peer") && !form.startsWith("3D");
  }
}
