package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/**
 * A library's routine. Where no hook sees its commands, they are timed together between two markers
 * on its queue.
 */
final class LibrarySpan implements Handler {
  @Override
  public boolean causesWork() {
    return true;
  }

  @Override
  public boolean hidesFromHooks(boolean recorded) {
    return recorded;
  }

  @Override
  public @Nullable Exit enter(Invocation call) {
    OpenCl openCl = OpenClBackend.of(call).started();
    LibraryListener.awaitHooks();
    if (openCl == null || OpenClBackend.of(call).isHooked()) {
      return null;
    }
    Arguments arguments = call.arguments();
    int at = arguments.lastIndexOf(Enqueue.JOCL_QUEUE);
    FlatRecord record = call.record(CallKind.LIBRARY);
    OpenClBackend.of(call).unseen.finishes.enqueued(record.startNs);
    Command command = Enqueue.commandOf(call);
    boolean hasQueue =
        at >= 0 && openCl.begin(command, record, arguments.number(at), Command.Waits.BY_BARRIER);
    if (hasQueue) {
      command.openSpan();
      if (command.target() != arguments.number(at)) {
        arguments.setHandle(at, command.target(), Enqueue.JOCL_QUEUE);
      }
      call.restore =
          (ended, result) -> {
            command.closeSpan();
            return result;
          };
    }
    return (ended, result) -> {
      ended.fail(result instanceof Integer status && status != 0 ? ClErrors.name(status) : null);
      if (hasQueue) {
        openCl.post(command, record);
      } else {
        ended.post();
      }
      return result;
    };
  }
}
