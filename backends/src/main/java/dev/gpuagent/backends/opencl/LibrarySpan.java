package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/**
 * A library's routine. Where the native door does not see its commands, they are timed together
 * between two markers on its queue.
 */
final class LibrarySpan implements ClHandler {
  @Override
  public boolean causesWork() {
    return true;
  }

  @Override
  public int claims(boolean recorded) {
    return recorded ? OpenClBackend.CLAIM : 0;
  }

  @Override
  public @Nullable Exit enter(Invocation call, Arguments arguments, OpenCl openCl) {
    LibraryListener.awaitDoor();
    if (OpenClBackend.of(call).isHooked()) {
      return null;
    }
    int at = arguments.queueIndex();
    FlatRecord record = call.record(CallKind.LIBRARY);
    Command command = ClCall.of(call).command;
    if (at < 0 || !openCl.begin(command, record, arguments.number(at), Command.Waits.BY_BARRIER)) {
      return (failed, result) -> ClHandler.post(failed, result, result);
    }
    command.openSpan();
    if (command.target() != arguments.number(at)) {
      arguments.set(at, command.target());
    }
    call.restore =
        (ended, result) -> {
          command.closeSpan();
          return result;
        };
    return (ended, result) -> {
      ClHandler.succeeded(ended, result);
      openCl.post(command, record);
      return result;
    };
  }
}
