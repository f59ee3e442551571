package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.host.SignalRepair;
import dev.gpuagent.model.CallKind;
import java.util.List;

/** Compiling. It notes a hash, by which a repeat of it is found. */
final class Build extends ClFunction {
  private static final Input OPTIONS = Input.textHash(3);

  Build(Entry entry, Returns returns) {
    super(
        entry,
        CallKind.COMPILE,
        Role.RECORD,
        returns,
        returns == Returns.STATUS
            ? List.of(Question.PROGRAM_SOURCE, Question.PROGRAM_DEVICE, OPTIONS)
            : List.of());
  }

  @Override
  void before(GpuCall call, OpenCl openCl) {
    SignalRepair.takeBack();
  }

  /** Linking has no source. */
  @Override
  void after(GpuCall call, OpenCl openCl) {
    long source = inputs.isEmpty() ? 0 : call.read(Question.PROGRAM_SOURCE);
    if (source != 0) {
      call.record.note = ((source << 32) ^ call.read(Question.PROGRAM_DEVICE)) + call.read(OPTIONS);
    }
  }
}
