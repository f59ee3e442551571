package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.host.SignalRepair;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/** Compiling or linking. A compile notes a hash, by which a repeat of it is found. */
record Build(boolean links) implements ClHandler {
  private static final int OPTIONS = 3;

  @Override
  public @Nullable Exit enter(Invocation invocation, Arguments arguments, OpenCl openCl) {
    SignalRepair.takeBack();
    FlatRecord record = invocation.record(CallKind.COMPILE);
    int last = arguments.count() - 1;
    if (links) {
      arguments.supplyStatus(last);
    }
    return (call, result) -> {
      boolean done = ClHandler.succeeded(call, links ? (Object) arguments.status(last) : result);
      long program = arguments.number(0);
      long source =
          done && !links ? Question.PROGRAM_SOURCE.number(program, arguments.message()) : 0;
      if (source != 0) {
        long device = Question.PROGRAM_DEVICE.number(program, arguments.message());
        record.note = ((source << 32) ^ device) + arguments.contentHash(OPTIONS);
      }
      call.post();
      return result;
    };
  }

  @Override
  public boolean outline(Signature shape) {
    if (links) {
      shape.result = Signature.Result.HANDLE;
      shape.statusAt = shape.arity - 1;
    } else {
      Question.PROGRAM_SOURCE.askIn(shape, 0);
      Question.PROGRAM_DEVICE.askIn(shape, 0);
      shape.note(Signature.Note.TEXT_HASH, OPTIONS, 0);
    }
    return true;
  }
}
