package dev.gpuagent.instrumentation.cuda;

import dev.gpuagent.backends.HostCall;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.CallKind;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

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
  public @Nullable Exit enter(Invocation invocation) {
    Arguments arguments = invocation.arguments;
    if (this == CREATE) {
      return result -> {
        if (SOURCES.size() >= MAX_PROGRAMS) {
          SOURCES.clear();
        }
        if (Objects.equals(result, 0)) {
          SOURCES.put(arguments.output(0), arguments.contentHash(1));
        }
        return result;
      };
    }
    HostCall call = invocation.record(CallKind.COMPILE);
    if (call == null) {
      return null;
    }
    return result -> {
      Long source = SOURCES.remove(arguments.number(0));
      call.error =
          call.error != null
              ? call.error
              : Status.LIBRARY.errorOf(result, invocation.session.cuda());
      if (source != null && source != 0 && call.error == null) {
        call.attributes =
            List.of(
                Attribute.of(
                    Attribute.SOURCE_HASH,
                    (source << 32) + arguments.texts(2, arguments.number(1)).hashCode()));
      }
      invocation.post(call);
      return result;
    };
  }
}
