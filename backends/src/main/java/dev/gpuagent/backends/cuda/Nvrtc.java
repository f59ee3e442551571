package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Compiling CUDA source, which needs no driver and no device. */
enum Nvrtc implements Handler {
  CREATE,
  COMPILE;

  private static final int MAX_PROGRAMS = 1024;

  /** The hash of each program's source, from its creation until it is compiled. */
  private static final Map<Long, Long> SOURCES = new ConcurrentHashMap<>();

  @Override
  public boolean wantsStack(Invocation call) {
    return this == COMPILE;
  }

  @Override
  public Exit enter(Invocation invocation) {
    Arguments arguments = invocation.arguments();
    if (this == CREATE) {
      return (call, result) -> {
        if (SOURCES.size() >= MAX_PROGRAMS) {
          SOURCES.clear();
        }
        if (Objects.equals(result, 0)) {
          SOURCES.put(arguments.output(0), arguments.contentHash(1));
        }
        return result;
      };
    }
    FlatRecord record = invocation.record(CallKind.COMPILE);
    return (call, result) -> {
      Long source = SOURCES.remove(arguments.number(0));
      call.fail(result instanceof Integer code && code != 0 ? "error " + code : null);
      if (source != null && source != 0 && record.error == 0) {
        record.note = (source << 32) + arguments.texts(2, arguments.number(1)).hashCode();
      }
      call.post();
      return result;
    };
  }
}
