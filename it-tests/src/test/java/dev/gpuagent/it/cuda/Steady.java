package dev.gpuagent.it.cuda;

import dev.gpuagent.it.programs.CudaDevice;
import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;

/** Keeps the device busy for two seconds, in bursts that are queued ahead. */
public final class Steady {
  static final int LAUNCHES = 4000;
  static final long KERNEL_NS = 500_000;

  public static void main(String[] arguments) {
    CUfunction spin = new CudaDevice(0).kernel("spin");
    for (int i = 1; i <= LAUNCHES; i++) {
      // @launch
      JCudaDriver.cuLaunchKernel(
          spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(KERNEL_NS), null);
      if (i % 200 == 0) {
        JCudaDriver.cuCtxSynchronize();
      }
    }
  }
}
