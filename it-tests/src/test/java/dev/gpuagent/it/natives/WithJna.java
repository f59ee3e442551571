package dev.gpuagent.it.natives;

import com.sun.jna.Library;
import com.sun.jna.Native;
import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.binding.Jna;

/** OpenCL through an interface of JNA's, whose proxy lies in this package. */
public final class WithJna {
  interface Launches extends Library {
    int clEnqueueNDRangeKernel(
        long queue,
        long kernel,
        int n,
        long offset,
        long[] global,
        long local,
        int waits,
        long list,
        long event);
  }

  public static void main(String[] arguments) {
    Jna jna = new Jna();
    long queue = jna.queue(0);
    long data = jna.buffer(1);
    long add = jna.kernel("add", data, 1);
    Launches cl = Native.load("OpenCL", Launches.class);
    Stage.awaitStart();
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      cl.clEnqueueNDRangeKernel(queue, add, 1, 0, new long[] {1}, 0, 0, 0, 0);
    }
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        cl.clEnqueueNDRangeKernel(queue, add, 1, 0, new long[] {1}, 0, 0, 0, 0);
      }
    }
    System.out.println("result " + jna.first(queue, data));
  }
}
