package dev.gpuagent.instrumentation.opencl;

import dev.gpuagent.backends.HostCall;
import dev.gpuagent.backends.opencl.Command;
import dev.gpuagent.backends.opencl.OpenCl;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.OperationKind;
import dev.gpuagent.trace.model.Work;
import org.jspecify.annotations.Nullable;

/** A library's routine, whose commands are timed together between two markers on its queue. */
final class LibrarySpan implements ClHandler {
  private final Work work;

  LibrarySpan(String function) {
    work = Work.of(OperationKind.KERNEL, function, 0);
  }

  @Override
  public @Nullable Exit enter(Invocation invocation, Arguments arguments, OpenCl openCl) {
    int at = arguments.queueIndex();
    HostCall call = invocation.record(CallKind.LIBRARY, true);
    if (call == null) {
      return null;
    }
    Command command = at < 0 ? null : openCl.begin(call, arguments.number(at));
    if (command != null) {
      command.openSpan();
      if (command.target() != arguments.number(at)) {
        arguments.set(at, command.target());
      }
    }
    return result -> {
      boolean done = ClHandler.succeeded(call, result);
      if (command == null) {
        invocation.post(call);
      } else {
        command.closeSpan();
        command.post(done ? work : null);
      }
      return result;
    };
  }
}
