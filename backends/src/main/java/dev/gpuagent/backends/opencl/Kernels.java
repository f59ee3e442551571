package dev.gpuagent.backends.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import dev.gpuagent.backends.HandleCache;
import dev.gpuagent.instrumentation.calls.Arguments;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.Uploads;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Kernel;
import dev.gpuagent.recorder.DetailInterner;
import dev.gpuagent.recorder.Symbols;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What is known of the program's kernels: their names, what clGetKernelWorkGroupInfo tells, and
 * through cl_arguments.c their arguments.
 */
final class Kernels {
  /** In the order of {@link WorkGroupQuestion}. */
  private static final List<String> ATTRIBUTES =
      List.of(Geometry.MAX_GROUP, Geometry.GROUP_MULTIPLE, Geometry.STATIC_SHARED, Geometry.LOCAL);

  // Parameters of clSetKernelArg.
  private static final int INDEX = 1;
  private static final int SIZE = 2;
  private static final int VALUE = 3;

  /** By a kernel's handle plus its device's id, or by a hash of what a hook has told. */
  private final HandleCache<Known> cache = new HandleCache<>(4096);

  private final boolean keepsArguments = Uploads.start();
  private final Symbols symbols;

  /** The id is 0 where it would not last. */
  private record Known(Kernel kernel, long id) {}

  Kernels(Symbols symbols) {
    this.symbols = symbols;
    if (keepsArguments) {
      forgetAll();
    }
  }

  /** Follows a launch that has worked, and gives its record the kernel. */
  void launched(GpuCall call) {
    long key = call.keyOf(Question.KERNEL_NAME);
    if (call instanceof Invocation) {
      if (keepsArguments) {
        long[] queries = Cl.argumentQueries;
        launch(key, queries[0], queries[1], queries[2]);
      }
      key += call.record.device;
    } else {
      key += call.keyOf(WorkGroupQuestion.ALL);
    }
    Known known = cache.get(key);
    known = known != null ? known : learn(call, key);
    String owner = call.kernelClass();
    if (owner != null && known.kernel.name().equals("run")) {
      call.launches(new Kernel(owner + ".run", known.kernel.attributes()));
    } else if (known.id == 0) {
      call.launches(known.kernel);
    } else {
      call.record.kernel = known.id;
    }
  }

  /** Follows a clSetKernelArg that has worked. One without a value sets a size of local memory. */
  void argumentWasSet(Arguments arguments) {
    long kernel = arguments.number(0);
    long size = arguments.number(SIZE);
    Object pointer = arguments.pointer(VALUE);
    long value = pointer == null ? size : size == Long.BYTES ? arguments.read(pointer, 0) : 0;
    boolean isNew = !keepsArguments || set(kernel, (int) arguments.number(INDEX), value);
    if (isNew && pointer == null) {
      uncache(kernel);
    }
  }

  /** Drivers use a handle again once it is released. */
  void released(long kernel) {
    uncache(kernel);
    if (keepsArguments) {
      release(kernel);
    }
  }

  private Known learn(GpuCall call, long key) {
    Kernel kernel = describe(call);
    long id = symbols.kernels.idOf(kernel);
    Known known = new Known(kernel, DetailInterner.lasts(id) ? id : 0);
    cache.put(key, known);
    return known;
  }

  private void uncache(long kernel) {
    for (int device = symbols.devices().size() - 1; device >= 0; device--) {
      cache.remove(kernel + device);
    }
  }

  private static Kernel describe(GpuCall call) {
    String name = Native.toString(call.bytes(Question.KERNEL_NAME), UTF_8).strip();
    List<Attribute> attributes =
        IntStream.range(0, call.has(WorkGroupQuestion.ALL) ? ATTRIBUTES.size() : 0)
            .mapToObj(i -> Attribute.of(ATTRIBUTES.get(i), call.read(WorkGroupQuestion.ALL, i)))
            .filter(attribute -> attribute.number() != WorkGroupQuestion.NO_ANSWER)
            .toList();
    return new Kernel(name.isEmpty() ? "kernel" : name.intern(), attributes);
  }

  private static native boolean set(long kernel, int index, long value);

  private static native void launch(long kernel, long askKernel, long askProgram, long askMemory);

  private static native void release(long kernel);

  private static native void forgetAll();
}
