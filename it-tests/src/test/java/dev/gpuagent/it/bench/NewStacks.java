package dev.gpuagent.it.bench;

import dev.gpuagent.it.programs.CudaDevice;
import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;

/** Times one launch from each of many stacks about 30 deep, as a large framework makes them. */
public final class NewStacks {
  static final int STACKS = 1 << 15;

  private static final int COMMON_LEVELS = 12;

  private final CUfunction kernel = new CudaDevice(0).kernel("nothing");

  public static void main(String[] arguments) {
    NewStacks program = new NewStacks();
    long startNs = System.nanoTime();
    for (int i = 0; i < STACKS; i++) {
      program.descend((STACKS + i) << COMMON_LEVELS);
    }
    System.out.println("ns " + (System.nanoTime() - startNs) / STACKS);
    JCudaDriver.cuCtxSynchronize();
  }

  private void descend(int way) {
    if (way == 1) {
      JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, null, null);
    } else if (way % 2 == 0) {
      descend(way / 2);
    } else {
      descend(way >> 1);
    }
  }
}
