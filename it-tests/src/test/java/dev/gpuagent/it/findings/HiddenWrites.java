package dev.gpuagent.it.findings;

import static org.jocl.CL.clReleaseKernel;
import static org.jocl.CL.clRetainKernel;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.binding.Jocl;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.ByteBuffer;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/**
 * Uploads to a buffer that one kernel only reads, and that changes in a way that is hard to see.
 */
public final class HiddenWrites {
  private static final int INTS = 1 << 16;

  /** It is hashed in two parts. */
  private static final int MANY_INTS = 17 << 20;

  private final Jocl cl = new Jocl();
  private final Object queue = cl.queue(0);
  private final ByteBuffer small = OpenCl.host(INTS);

  private HiddenWrites() {}

  public static void main(String[] arguments) {
    new HiddenWrites().run();
  }

  private void run() {
    each("none", cl.buffer(INTS), small, () -> {});

    cl_mem parent = cl.buffer(INTS);
    written("through the parent", cl.subBuffer(parent, INTS), cl.kernel("add", parent, 1));

    cl_mem kept = cl.buffer(INTS);
    cl_kernel retained = cl.kernel("add", kept, 1);
    clRetainKernel(retained);
    clReleaseKernel(retained);
    written("by a retained kernel", kept, retained);

    cl_mem old = cl.buffer(INTS);
    cl_kernel forgotten = cl.kernel("add", old, 1);
    for (int others = 0; others < 10_000; others++) {
      cl.kernel("look", kept, 0);
    }
    written("by one kernel among many", old, forgotten);

    ByteBuffer large = OpenCl.host(MANY_INTS);
    each("large", cl.buffer(MANY_INTS), large, () -> {});
    // The second page is in the second part, and in no sample.
    each(
        "large, one new int",
        cl.buffer(MANY_INTS),
        large,
        () -> large.putInt(5000, large.getInt(5000) + 1));
  }

  private void written(String name, cl_mem buffer, cl_kernel by) {
    each(name, buffer, small, () -> cl.launch(queue, by, 64));
  }

  private void each(String name, cl_mem buffer, ByteBuffer host, Runnable change) {
    upload(cl, queue, name, buffer, host, change);
  }

  /** Eight times, in a range of that name. */
  @SuppressWarnings("try")
  static void upload(
      OpenCl cl, Object queue, String name, Object buffer, ByteBuffer host, Runnable change) {
    Object look = cl.kernel("look", buffer, 0);
    try (GpuRange range = GpuRange.open(name)) {
      for (int round = 0; round < 8; round++) {
        cl.write(queue, buffer, host, true);
        cl.launch(queue, look, 64);
        change.run();
      }
      cl.finish(queue);
    }
  }
}
