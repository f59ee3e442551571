package dev.gpuagent.backends.opencl;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/** A call that enqueues one command, which is then timed by its event. */
final class Enqueue implements ClHandler, Handler.Exit {
  private final CallKind kind;
  private final String name;
  private final Extent extent;
  private final int blockingFlag;

  /** The two calls that return a mapping give their status in a parameter after the event. */
  private final boolean returnsMapping;

  private final Exit rejoin = this::rejoin;

  Enqueue(String function, CallKind kind, Extent extent, int blockingFlag) {
    this.kind = kind;
    this.extent = extent;
    this.blockingFlag = blockingFlag;
    this.returnsMapping = function.startsWith("clEnqueueMap");
    this.name =
        words(function.substring("clEnqueue".length()).replace("SVM", "Svm").replace("GL", "Gl"));
  }

  @Override
  public boolean causesWork() {
    return true;
  }

  @Override
  public Exit enter(Invocation call, Arguments arguments, OpenCl openCl) {
    FlatRecord record = begin(call);
    int waitCount = eventIndex(arguments) - 2;
    long queue = arguments.number(0);
    boolean isQueue =
        openCl.begin(
            ClCall.of(call).command,
            record,
            queue,
            arguments.isWaitList(waitCount) ? Command.Waits.BY_LIST : Command.Waits.NOT);
    if (isQueue && ClCall.of(call).command.fence() != 0) {
      arguments.extendWaitList(waitCount, ClCall.of(call).command.fence());
      arguments.set(0, ClCall.of(call).command.target());
    }
    if (returnsMapping) {
      arguments.supplyStatus(arguments.count() - 1);
    }
    if (!isQueue) {
      return (failed, result) ->
          ClHandler.post(failed, statusOf(failed.arguments(), result), result);
    }
    ClCall.of(call).suppliedEvent =
        ClCall.of(call).command.wantsEvent() && arguments.isNull(eventIndex(arguments));
    if (ClCall.of(call).suppliedEvent) {
      arguments.supplyEvent(eventIndex(arguments), kind == CallKind.LAUNCH);
    }
    call.restore = rejoin;
    return this;
  }

  @Override
  public @Nullable Object exit(Invocation call, @Nullable Object result) {
    OpenCl openCl = requireNonNull(OpenClBackend.of(call).started());
    describe(call, result, openCl);
    openCl.post(ClCall.of(call).command, call.record);
    return result;
  }

  @Override
  public boolean outline(Signature shape) {
    shape.role = Signature.Role.ENQUEUE;
    shape.eventAt = eventIndex(shape.arity);
    if (returnsMapping) {
      shape.result = Signature.Result.HANDLE;
      shape.statusAt = shape.arity - 1;
    }
    extent.outline(shape);
    return true;
  }

  @Override
  public void replay(Invocation call, @Nullable Object result) {
    OpenCl openCl = requireNonNull(OpenClBackend.of(call).started());
    begin(call);
    describe(call, result, openCl);
    openCl.post(requireNonNull(call.arguments().message()), call.record);
  }

  private FlatRecord begin(Invocation call) {
    FlatRecord record = call.record(kind);
    record.blocking = blockingFlag >= 0 && (int) call.arguments().number(blockingFlag) != 0;
    return record;
  }

  private void describe(Invocation call, @Nullable Object result, OpenCl openCl) {
    Arguments arguments = call.arguments();
    if (ClHandler.succeeded(call, statusOf(arguments, result))) {
      call.record.name = call.nameId(extent.isKernel() ? kernelName(call, openCl) : name);
      extent.describe(call.record, arguments);
    }
  }

  private static String kernelName(Invocation call, OpenCl openCl) {
    String name = openCl.nameOf(call.arguments().number(1), call.arguments().message());
    String owner = call.kernelClass();
    return owner != null && name.equals("run") ? owner + ".run" : name;
  }

  private @Nullable Object rejoin(Invocation call, @Nullable Object result) {
    Arguments arguments = call.arguments();
    boolean done =
        !(result instanceof Throwable)
            && statusOf(arguments, result) instanceof Integer status
            && status == 0;
    ClCall.of(call)
        .command
        .enqueued(
            done ? arguments.output(eventIndex(arguments)) : 0, ClCall.of(call).suppliedEvent);
    return result;
  }

  private int eventIndex(Arguments arguments) {
    return eventIndex(arguments.count());
  }

  private int eventIndex(int arity) {
    return arity - (returnsMapping ? 2 : 1);
  }

  private @Nullable Object statusOf(Arguments arguments, @Nullable Object result) {
    return returnsMapping ? (Object) arguments.status(arguments.count() - 1) : result;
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
