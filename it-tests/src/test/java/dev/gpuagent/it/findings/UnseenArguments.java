package dev.gpuagent.it.findings;

import com.sun.jna.Callback;
import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.gpuagent.it.programs.binding.Jna;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/** Uploads to a buffer that is written by work whose arguments no clSetKernelArg has set. */
public final class UnseenArguments {
  private static final int INTS = 1 << 16;

  private final NativeLibrary library = NativeLibrary.getInstance("OpenCL");
  private final Jna cl = new Jna();
  private final long queue = cl.queue(0);
  private final ByteBuffer host = OpenCl.host(INTS);

  /** Its parameter points to the buffer's address. */
  public static final class NativeKernel implements Callback {
    public void invoke(Pointer arguments) {
      arguments.getPointer(0).setInt(0, 7);
    }
  }

  private UnseenArguments() {}

  public static void main(String[] arguments) {
    new UnseenArguments().run();
  }

  private void run() {
    each("none", cl.buffer(INTS), () -> {});

    long buffer = cl.buffer(INTS);
    long clone = cloneAtAnOldHandle(cl.kernel("add", buffer, 1));
    each("by a clone", buffer, () -> cl.launch(queue, clone, 64));

    long other = cl.buffer(INTS);
    NativeKernel kernel = new NativeKernel();
    each("by a native kernel", other, () -> launch(kernel, other));
  }

  private long cloneAtAnOldHandle(long kernel) {
    long unrelated = cl.buffer(1);
    List<Long> old = Stream.generate(() -> cl.kernel("look", unrelated, 0)).limit(100).toList();
    old.forEach(cl::releaseKernel);
    return Stream.generate(
            () -> library.getFunction("clCloneKernel").invokeLong(new Object[] {kernel, null}))
        .limit(1000)
        .filter(old::contains)
        .findFirst()
        .orElseThrow();
  }

  private void launch(NativeKernel kernel, long buffer) {
    try (Memory block = new Memory(Long.BYTES)) {
      long[] buffers = {buffer};
      long[] places = {Pointer.nativeValue(block)};
      Object[] arguments = {queue, kernel, block, 8L, 1, buffers, places, 0, null, null};
      if (library.getFunction("clEnqueueNativeKernel").invokeInt(arguments) != 0) {
        throw new IllegalStateException("no native kernel");
      }
    }
  }

  private void each(String name, long buffer, Runnable change) {
    HiddenWrites.upload(cl, queue, name, buffer, host, change);
  }
}
