package dev.gpuagent.instrumentation.opencl;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.backends.opencl.OpenCl;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.trace.model.Dim3;
import dev.gpuagent.trace.model.OperationKind;
import dev.gpuagent.trace.model.Work;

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

  private static final Dim3 ONE = new Dim3(1, 1, 1);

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

  /** Only for a call that succeeded: the handles of any other may be bad. */
  Work describe(OperationKind kind, String name, Arguments arguments, OpenCl openCl) {
    return switch (form) {
      case NONE -> Work.of(kind, name, 0);
      case BYTES -> Work.of(kind, name, arguments.number(at));
      case REGION -> Work.of(kind, name, volume(arguments));
      case PIXELS ->
          Work.of(kind, name, volume(arguments) * openCl.pixelSizeOf(arguments.number(image)));
      case TASK -> openCl.kernels.launch(arguments.number(1), ONE, ONE);
      case ND_RANGE -> {
        long dimensions = arguments.number(2);
        yield openCl.kernels.launch(
            arguments.number(1),
            requireNonNullElse(arguments.sizes(4, dimensions), ONE),
            arguments.sizes(5, dimensions));
      }
    };
  }

  private long volume(Arguments arguments) {
    Dim3 region = arguments.sizes(at, 3);
    return region == null ? 0 : region.x() * region.y() * region.z();
  }
}
