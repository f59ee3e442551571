package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.model.CallKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns profiling on in a new queue, whose properties come as a bit mask or in a list. */
final class CreateQueue extends ClFunction {
  private static final int PROPERTIES = 2;
  private static final int MAX_LIST_LENGTH = 24;

  CreateQueue(Entry entry, Role role) {
    super(entry, CallKind.OTHER, role, Returns.HANDLE_AND_STATUS, List.of(Question.QUEUE_DEVICE));
  }

  @Override
  void prepare(Invocation invocation, OpenCl openCl) {
    Arguments arguments = invocation.arguments();
    Queues.Disguise disguise =
        role == Role.CREATE_QUEUE_FROM_LIST
            ? profileList(arguments, openCl)
            : profileMask(arguments, openCl);
    invocation.restore =
        (call, result) -> {
          long queue = arguments.handleOf(result);
          if (queue != 0) {
            openCl.queues.created(queue, disguise);
          }
          return result;
        };
  }

  @Override
  void after(GpuCall call, OpenCl openCl) {
    openCl.use(call.read(Question.QUEUE_DEVICE));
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
      maskAt = key == Cl.QUEUE_PROPERTIES ? list.size() : maskAt;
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
      list.addAll(List.of((long) Cl.QUEUE_PROPERTIES, given));
    } else {
      list.set(maskAt, given);
    }
    list.add(0L);
    arguments.setWords(
        PROPERTIES,
        list.stream().mapToLong(Long::longValue).toArray(),
        "org.jocl.cl_queue_properties");
    return new Queues.Disguise(original);
  }
}
