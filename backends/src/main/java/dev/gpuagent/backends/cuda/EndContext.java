package dev.gpuagent.backends.cuda;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.recorder.FlatRecord;

/** A call that may destroy a context, and with it what the agent has not yet read. */
final class EndContext extends CudaFunction {
  private final Way way;

  enum Way {
    NAMED,
    /** The primary context of the device that it names, as the next. */
    RESET,
    /** The driver counts these, and ends the context at the last. */
    RELEASE,
    /** The primary context of the thread's device. */
    RUNTIME_RESET,
    /** Its argument is no context. */
    GREEN
  }

  EndContext(Way way) {
    super(CallKind.OTHER, way == Way.RUNTIME_RESET ? Status.RUNTIME : Status.DRIVER);
    this.way = way;
  }

  @Override
  public int[] hookDetails() {
    return new int[] {1};
  }

  /** A context takes its memory along. Each buffer gets a call of its own, as if it were freed. */
  @Override
  void after(GpuCall call, Cuda cuda) {
    cuda.contextEnded(call.record.endNs);
    for (long address : cuda.memory.byAddress.handles()) {
      long bytes =
          Driver.isGone(address) ? cuda.memory.byAddress.released(address, call.record) : 0;
      if (bytes > 0) {
        FlatRecord release = call.record.copy();
        release.awaitsWork = false;
        release.event = 0;
        release.call = call.nameId("(freed with its context)");
        release.callKind = CallKind.RELEASE;
        release.startNs = release.endNs;
        release.note = address;
        release.bytes = bytes;
        call.session().recorder.post(release);
      }
    }
  }

  @Override
  void prepare(Invocation call, Cuda cuda) {
    long argument = way == Way.RUNTIME_RESET ? cuda.currentOrdinal() : call.arguments().number(0);
    switch (way) {
      case NAMED -> cuda.contextEnding(argument);
      case GREEN -> cuda.contextEnding(cuda.contextOfGreen(argument));
      case RESET, RUNTIME_RESET -> cuda.contextEnding(cuda.primaryContext((int) argument));
      case RELEASE -> call.afterwards = cuda.primaryContextMayEnd((int) argument);
    }
  }
}
