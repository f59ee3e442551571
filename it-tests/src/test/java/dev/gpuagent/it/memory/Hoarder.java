package dev.gpuagent.it.memory;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.CudaDevice;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;

/** Holds 1,536 MiB, and then fails in the way that its argument names. */
public final class Hoarder {
  static final long MIB = 1 << 20;

  public static void main(String[] arguments) throws InterruptedException {
    new CudaDevice(0);
    for (int i = 0; i < 2; i++) {
      // @weights
      JCudaDriver.cuMemAlloc(new CUdeviceptr(), 512 * MIB);
    }
    Thread.sleep(300);
    for (int i = 0; i < 4; i++) {
      // @cache
      JCudaDriver.cuMemAlloc(new CUdeviceptr(), 128 * MIB);
    }
    try (GpuRange range = GpuRange.open("GET /big")) {
      fail(arguments[0]);
    }
  }

  private static void fail(String way) {
    long[] free = new long[1];
    JCudaDriver.cuMemGetInfo(free, new long[1]);
    for (int i = way.equals("retry") ? 500 : 1; i > 0; i--) {
      try {
        if (way.equals("pinned")) {
          JCudaDriver.cuMemAllocHost(new Pointer(), 1L << 50);
        } else if (way.equals("library")) {
          JCudaDriver.cuMemAlloc(new CUdeviceptr(), free[0] - MIB);
          // @library
          JCublas2.cublasCreate(new cublasHandle());
        } else {
          // @failing
          JCudaDriver.cuMemAlloc(new CUdeviceptr(), free[0] + 256 * MIB);
        }
      } catch (CudaException expected) {
        if (way.equals("halt")) {
          Runtime.getRuntime().halt(7);
        }
        System.out.println(expected.getMessage());
      }
    }
  }
}
