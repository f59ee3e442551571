package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Invocation;

/**
 * What clGetKernelWorkGroupInfo tells of a launch's kernel on its queue's device, a word for each
 * question. cl_calls.c asks the same.
 */
final class WorkGroupQuestion extends Input {
  static final long NO_ANSWER = -1;

  /** The largest group, its preferred multiple, local memory and private memory. */
  private static final int[] NAMES = {0x11B0, 0x11B3, 0x11B2, 0x11B4};

  static final Input ALL = new WorkGroupQuestion();

  private WorkGroupQuestion() {
    super(FIRST_OWN_KIND + 4, NAMES[0], 0, 0);
  }

  @Override
  protected long read(Invocation call, int word) {
    long device = Info.QUEUE.number(valueIn(call), Cl.QUEUE_DEVICE);
    long[] answer = new long[1];
    int status =
        Cl.clGetKernelWorkGroupInfo(
            call.arguments().number(1), device, NAMES[word], Long.BYTES, answer, 0);
    return status == Cl.SUCCESS ? answer[0] : NO_ANSWER;
  }
}
