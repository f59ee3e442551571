package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler.Exit;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes the program's queries answer as they would without profiling and shadow queues. */
final class Queries {
  // Every clGet...Info function has these parameters after the object.
  private static final int NAME = 1;
  private static final int ROOM = 2;
  private static final int VALUE = 3;
  private static final int SIZE = 4;

  private static final int QUEUE_PROPERTIES_ARRAY = 0x1098;

  private static final Integer SUCCESS = 0;
  private static final int PROFILING_INFO_NOT_AVAILABLE = -7;
  private static final int INVALID_VALUE = -30;

  private Queries() {}

  /** Gives what must follow the call, if anything. */
  static @Nullable Exit disguise(ClFunction.Role role, Arguments arguments, Queues queues) {
    long name = arguments.number(NAME);
    if (role == ClFunction.Role.EVENT_TIMES) {
      return queues.hidesTimesOf(arguments.number(0)) ? withoutTimes(arguments) : null;
    } else if (role == ClFunction.Role.EVENT_INFO) {
      return name == Cl.EVENT_QUEUE ? amend(arguments, queues::programsQueue) : null;
    }
    Queues.Disguise disguise = queues.disguiseOf(arguments.number(0));
    if (disguise != null && name == Cl.QUEUE_PROPERTIES) {
      return amend(arguments, properties -> properties & ~Cl.PROFILING);
    }
    return disguise != null && name == QUEUE_PROPERTIES_ARRAY
        ? answer(arguments, disguise.propertyList())
        : null;
  }

  /** The native call cannot be left out, so it is asked for nothing that exists. */
  private static Exit withoutTimes(Arguments arguments) {
    arguments.set(NAME, 0);
    arguments.clear(VALUE);
    arguments.clear(SIZE);
    return (call, result) -> PROFILING_INFO_NOT_AVAILABLE;
  }

  private static Exit amend(Arguments arguments, LongUnaryOperator change) {
    return (call, result) -> {
      Object value = arguments.pointer(VALUE);
      if (SUCCESS.equals(result) && value != null) {
        long told = arguments.read(value, 0);
        if (change.applyAsLong(told) != told) {
          arguments.write(value, 0, change.applyAsLong(told));
        }
      }
      return result;
    };
  }

  /** The native call only shows whether the driver knows the query. */
  private static Exit answer(Arguments arguments, List<Long> words) {
    Object value = arguments.pointer(VALUE);
    Object size = arguments.pointer(SIZE);
    long bytes = (long) words.size() * Long.BYTES;
    arguments.clear(VALUE);
    arguments.clear(SIZE);
    return (call, result) -> {
      if (!SUCCESS.equals(result)) {
        return result;
      } else if (value != null && arguments.number(ROOM) < bytes) {
        return INVALID_VALUE;
      }
      for (int i = 0; value != null && i < words.size(); i++) {
        arguments.write(value, i, words.get(i));
      }
      if (size != null) {
        arguments.write(size, 0, bytes);
      }
      return result;
    };
  }
}
