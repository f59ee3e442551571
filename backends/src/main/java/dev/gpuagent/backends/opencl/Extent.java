package dev.gpuagent.backends.opencl;

import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import java.util.List;

/** Where an enqueue's parameters say how much work it is. */
record Extent(Form form, List<Input> inputs) {
  // Parameters of clEnqueueNDRangeKernel.
  private static final Input DIMENSIONS = Input.integer(2);
  private static final Input GLOBAL = Input.countedWords(4, 2);
  private static final Input LOCAL = Input.countedWords(5, 2);

  static final Extent NONE = new Extent(Form.NONE, List.of());
  static final Extent TASK =
      new Extent(Form.TASK, List.of(Question.KERNEL_NAME, WorkGroupQuestion.ALL));
  static final Extent ND_RANGE =
      new Extent(
          Form.ND_RANGE,
          List.of(Question.KERNEL_NAME, WorkGroupQuestion.ALL, DIMENSIONS, GLOBAL, LOCAL));

  /** The list of clEnqueueSVMFree. */
  static final Extent FREED =
      new Extent(Form.FREED, List.of(Input.integer(1), Input.countedWords(2, 1)));

  enum Form {
    NONE,
    BYTES,
    REGION,
    PIXELS,
    FREED,
    TASK,
    ND_RANGE
  }

  static Extent bytes(int at) {
    return new Extent(Form.BYTES, List.of(Input.number(at)));
  }

  static Extent region(int at) {
    return new Extent(Form.REGION, List.of(Input.words(at, 3)));
  }

  static Extent pixels(int at, int image) {
    return new Extent(Form.PIXELS, List.of(Input.words(at, 3), Question.pixelSize(image)));
  }

  boolean isKernel() {
    return form == Form.ND_RANGE || form == Form.TASK;
  }

  void describe(GpuCall call) {
    switch (form) {
      case NONE -> {}
      case BYTES -> call.record.bytes = call.read(inputs.get(0));
      case REGION -> call.record.bytes = volume(call);
      case PIXELS -> call.record.bytes = volume(call) * call.read(inputs.get(1));
      case FREED -> {
        for (int i = 0; i < call.read(inputs.get(0)); i++) {
          ClFunction.openCl(call).freed(call.read(inputs.get(1), i), call.record);
        }
      }
      case TASK -> setSizes(call, 0, true);
      case ND_RANGE -> setSizes(call, call.read(DIMENSIONS), call.has(LOCAL));
    }
  }

  /** Without a local size, the grid is the global size. */
  private static void setSizes(GpuCall call, long dimensions, boolean hasLocal) {
    int given = 0;
    for (boolean hasGlobal = dimensions > 0 && call.has(GLOBAL);
        given < Math.min(dimensions, 3);
        given++) {
      long global = hasGlobal ? call.read(GLOBAL, given) : 1;
      long local = hasLocal ? Math.max(1, call.read(LOCAL, given)) : 1;
      call.record.setSize(
          given, local == 1 ? global : (global + local - 1) / local, hasLocal ? local : 0);
    }
    while (given < 3) {
      call.record.setSize(given++, 1, hasLocal ? 1 : 0);
    }
  }

  private long volume(GpuCall call) {
    Input region = inputs.get(0);
    return call.read(region, 0) * call.read(region, 1) * call.read(region, 2);
  }
}
