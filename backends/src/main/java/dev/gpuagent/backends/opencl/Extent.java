package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.natives.Signature;
import dev.gpuagent.recorder.FlatRecord;

/**
 * Where an enqueue's parameters say how much work it is.
 *
 * @param at the position of the size or the region
 * @param image the position of the image whose pixels the region counts
 */
record Extent(Form form, int at, int image) {
  static final Extent NONE = new Extent(Form.NONE, 0, 0);
  static final Extent ND_RANGE = new Extent(Form.ND_RANGE, 0, 0);
  static final Extent TASK = new Extent(Form.TASK, 0, 0);

  // Parameters of clEnqueueNDRangeKernel.
  private static final int DIMENSIONS = 2;
  private static final int GLOBAL = 4;
  private static final int LOCAL = 5;

  enum Form {
    NONE,
    BYTES,
    REGION,
    PIXELS,
    ND_RANGE,
    TASK
  }

  static Extent bytes(int at) {
    return new Extent(Form.BYTES, at, 0);
  }

  static Extent region(int at) {
    return new Extent(Form.REGION, at, 0);
  }

  static Extent pixels(int at, int image) {
    return new Extent(Form.PIXELS, at, image);
  }

  /** Whether the call's second parameter is a kernel. */
  boolean isKernel() {
    return form == Form.ND_RANGE || form == Form.TASK;
  }

  /** Has the native door's hook copy what {@link #describe} reads. */
  void outline(Signature shape) {
    if (isKernel()) {
      Question.KERNEL_NAME.askIn(shape, 1);
    }
    if (form == Form.ND_RANGE) {
      shape.note(Signature.Note.COUNTED_WORDS, GLOBAL, DIMENSIONS);
      shape.note(Signature.Note.COUNTED_WORDS, LOCAL, DIMENSIONS);
    } else if (form == Form.REGION || form == Form.PIXELS) {
      shape.note(Signature.Note.WORDS, at, 3);
    }
    if (form == Form.PIXELS) {
      Question.PIXEL_SIZE.askIn(shape, image);
    }
  }

  /** Only for a call that succeeded: the handles of any other may be bad. */
  void describe(FlatRecord record, Arguments arguments) {
    switch (form) {
      case NONE -> {}
      case BYTES -> record.bytes = arguments.number(at);
      case REGION -> record.bytes = volume(arguments);
      case PIXELS ->
          record.bytes =
              volume(arguments)
                  * Question.PIXEL_SIZE.number(arguments.number(image), arguments.message());
      case TASK -> setSizes(record, arguments, 0, true);
      case ND_RANGE ->
          setSizes(
              record,
              arguments,
              arguments.number(DIMENSIONS) & 0xFFFF_FFFFL,
              !arguments.isNull(LOCAL));
    }
  }

  /** Without a local size, the grid is the global size. */
  private static void setSizes(
      FlatRecord record, Arguments arguments, long dimensions, boolean hasLocal) {
    for (int i = 0; i < 3; i++) {
      long global = i < dimensions && !arguments.isNull(GLOBAL) ? arguments.word(GLOBAL, i) : 1;
      long local = i < dimensions && hasLocal ? Math.max(1, arguments.word(LOCAL, i)) : 1;
      record.setSize(i, local == 1 ? global : (global + local - 1) / local, hasLocal ? local : 0);
    }
  }

  private long volume(Arguments arguments) {
    return arguments.isNull(at)
        ? 0
        : arguments.word(at, 0) * arguments.word(at, 1) * arguments.word(at, 2);
  }
}
