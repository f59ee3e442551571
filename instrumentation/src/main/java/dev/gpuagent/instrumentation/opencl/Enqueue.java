package dev.gpuagent.instrumentation.opencl;

import dev.gpuagent.backends.HostCall;
import dev.gpuagent.backends.opencl.Command;
import dev.gpuagent.backends.opencl.OpenCl;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.OperationKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call that enqueues one command, which is then timed by its event. */
final class Enqueue implements ClHandler {
  private static final List<Attribute> BLOCKING = List.of(Attribute.BLOCKING);

  private final CallKind kind;
  private final OperationKind operation;
  private final String name;
  private final Extent extent;
  private final int blockingFlag;

  /** The two calls that return a mapping give their status in a parameter after the event. */
  private final boolean returnsMapping;

  Enqueue(String function, CallKind kind, Extent extent, int blockingFlag) {
    this.kind = kind;
    this.extent = extent;
    this.blockingFlag = blockingFlag;
    this.returnsMapping = function.startsWith("clEnqueueMap");
    this.name =
        words(function.substring("clEnqueue".length()).replace("SVM", "Svm").replace("GL", "Gl"));
    this.operation = kind.operation();
  }

  @Override
  public @Nullable Exit enter(Invocation invocation, Arguments arguments, OpenCl openCl) {
    HostCall call = invocation.record(kind, true);
    if (call == null) {
      return null;
    }
    int last = arguments.count() - 1;
    int event = returnsMapping ? last - 1 : last;
    if (returnsMapping) {
      arguments.supplyStatus(last);
    }
    if (blockingFlag >= 0 && arguments.number(blockingFlag) != 0) {
      call.attributes = BLOCKING;
    }
    long queue = arguments.number(0);
    Command command = openCl.begin(call, queue);
    boolean ours = command != null && command.needsEvent() && arguments.pointer(event) == null;
    if (ours) {
      arguments.supplyEvent(event);
    }
    if (command != null && command.target() != queue) {
      arguments.set(0, command.target());
    }
    return result -> {
      boolean done =
          ClHandler.succeeded(call, returnsMapping ? (Object) arguments.status(last) : result);
      if (command == null) {
        invocation.post(call);
      } else {
        command.enqueued(done ? arguments.output(event) : 0, ours);
        command.post(done ? extent.describe(operation, name, arguments, openCl) : null);
      }
      return result;
    };
  }

  /** ReadBufferRect becomes "read buffer rect". */
  private static String words(String camelCase) {
    StringBuilder words = new StringBuilder();
    for (int i = 0; i < camelCase.length(); i++) {
      char letter = camelCase.charAt(i);
      words
          .append(i > 0 && Character.isUpperCase(letter) ? " " : "")
          .append(Character.toLowerCase(letter));
    }
    return words.toString();
  }
}
