package dev.gpuagent.backends.opencl;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns profiling on in a new queue, whose properties come as a bit mask or in a list. */
record CreateQueue(boolean takesList) implements ClHandler {
  private static final int PROPERTIES = 2;
  private static final int STATUS = 3;
  private static final long QUEUE_PROPERTIES_KEY = 0x1093;
  private static final int MAX_LIST_LENGTH = 24;

  @Override
  public Exit enter(Invocation invocation, Arguments arguments, OpenCl openCl) {
    invocation.record(CallKind.OTHER);
    arguments.supplyStatus(STATUS);
    Queues.Disguise disguise =
        takesList ? profileList(arguments, openCl) : profileMask(arguments, openCl);
    invocation.restore =
        (call, result) -> {
          long queue = arguments.returned(result);
          if (queue != 0) {
            openCl.queues.created(queue, disguise);
          }
          return result;
        };
    return (call, result) -> ClHandler.post(call, arguments.status(STATUS), result);
  }

  @Override
  public boolean outline(Signature shape) {
    shape.role =
        takesList ? Signature.Role.CREATE_QUEUE_FROM_LIST : Signature.Role.CREATE_QUEUE_FROM_MASK;
    shape.result = Signature.Result.HANDLE;
    shape.statusAt = STATUS;
    Question.QUEUE_DEVICE.askIn(shape, Signature.RESULT);
    return true;
  }

  @Override
  public void replay(Invocation call, @Nullable Object result) {
    Arguments arguments = call.arguments();
    call.record(CallKind.OTHER);
    requireNonNull(OpenClBackend.of(call).started())
        .use(Question.QUEUE_DEVICE.number(0, arguments.message()));
    ClHandler.post(call, arguments.status(STATUS), result);
  }

  private static Queues.@Nullable Disguise profileMask(Arguments arguments, OpenCl openCl) {
    long asked = arguments.number(PROPERTIES);
    long given = openCl.queues.withProfiling(arguments.number(0), arguments.number(1), asked);
    arguments.set(PROPERTIES, given);
    return given == asked ? null : new Queues.Disguise(List.of());
  }

  /** A key given twice is an error, so the program's own entry is changed in a copy. */
  private static Queues.@Nullable Disguise profileList(Arguments arguments, OpenCl openCl) {
    Object pointer = arguments.pointer(PROPERTIES);
    List<Long> list = new ArrayList<>();
    int maskAt = -1;
    for (long key; pointer != null && (key = arguments.read(pointer, list.size())) != 0; ) {
      if (list.size() >= MAX_LIST_LENGTH) {
        return null;
      }
      list.add(key);
      maskAt = key == QUEUE_PROPERTIES_KEY ? list.size() : maskAt;
      list.add(arguments.read(pointer, list.size()));
    }
    long asked = maskAt < 0 ? 0 : list.get(maskAt);
    long given = openCl.queues.withProfiling(arguments.number(0), arguments.number(1), asked);
    if (given == asked) {
      return null;
    }
    List<Long> original = new ArrayList<>(list);
    if (pointer != null) {
      original.add(0L);
    }
    if (maskAt < 0) {
      list.addAll(List.of(QUEUE_PROPERTIES_KEY, given));
    } else {
      list.set(maskAt, given);
    }
    arguments.setProperties(PROPERTIES, list);
    return new Queues.Disguise(original);
  }
}
