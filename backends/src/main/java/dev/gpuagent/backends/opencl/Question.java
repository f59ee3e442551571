package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Invocation;
import java.util.Arrays;

/**
 * What the agent asks the driver about a call's object. A native hook asks at once, as the object
 * may be gone by the time that its message is read.
 */
final class Question extends Input {
  // As in cl_calls.c.
  private static final int ANSWER = FIRST_OWN_KIND;
  private static final int HASH = FIRST_OWN_KIND + 1;

  /** A part of a device counts as the whole. */
  private static final int DEVICE = FIRST_OWN_KIND + 2;

  /** The device in the second argument, or without one the answer. */
  private static final int NAMED_DEVICE = FIRST_OWN_KIND + 3;

  static final Input KERNEL_NAME = new Question(ANSWER, Info.KERNEL, 0x1190, 1);
  static final Input MEMORY_SIZE = new Question(ANSWER, Info.MEMORY, 0x1102, RESULT);
  static final Input MEMORY_PARENT = new Question(ANSWER, Info.MEMORY, 0x1107, RESULT);
  static final Input PROGRAM_DEVICE = new Question(ANSWER, Info.PROGRAM, 0x1163, 0);
  static final Input PROGRAM_SOURCE = new Question(HASH, Info.PROGRAM, 0x1164, 0);
  static final Input CONTEXT_DEVICE = new Question(DEVICE, Info.CONTEXT, 0x1081, 0);
  static final Input MEMORY_DEVICE = new Question(NAMED_DEVICE, Info.CONTEXT, 0x1081, 0);
  static final Input QUEUE_DEVICE = new Question(DEVICE, Info.QUEUE, Cl.QUEUE_DEVICE, RESULT);

  private final Info info;
  private final int form;

  private Question(int kind, Info info, int name, int argument) {
    super(kind, name, argument, DispatchTables.slotOf(info.function));
    this.info = info;
    form = kind;
  }

  static Input pixelSize(int image) {
    return new Question(ANSWER, Info.IMAGE, 0x1111, image);
  }

  @Override
  protected long read(Invocation call, int word) {
    if (form == NAMED_DEVICE && !call.arguments().isNull(1)) {
      return call.arguments().number(1);
    } else if (form != HASH) {
      return info.number(valueIn(call), key);
    }
    byte[] text = bytes(call);
    return text.length <= 1 ? 0 : Arrays.hashCode(text);
  }

  @Override
  protected byte[] bytes(Invocation call) {
    return info.bytes(valueIn(call), key);
  }
}
