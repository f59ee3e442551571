package dev.gpuagent.it.programs;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import java.io.IOException;
import jcuda.driver.CUfunction;

/**
 * Queues launches behind a long kernel. With an argument, it queues ten and leaves without waiting.
 */
public final class CudaFlood {
  public static final int LAUNCHES = 40_000;

  public static void main(String[] arguments) throws IOException {
    boolean leaves = arguments.length > 0;
    CudaDevice gpu = new CudaDevice(0);
    CUfunction nothing = gpu.kernel("nothing");
    cuLaunchKernel(
        gpu.kernel("spin"),
        1,
        1,
        1,
        1,
        1,
        1,
        0,
        null,
        CudaDevice.spinFor(leaves ? 600_000_000_000L : 10_000_000_000L),
        null);
    for (int i = 0; i < (leaves ? 10 : LAUNCHES); i++) {
      // @launch
      cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 0, null, null, null);
    }
    if (!leaves) {
      cuCtxSynchronize();
      System.out.println("done");
      System.in.read();
    }
  }
}
