package dev.gpuagent.it.findings;

import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;

import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;

/** Stands for a library from another jar, which allocates and copies anew for each call. */
public final class ChattyLibrary {
  private static final int BYTES = 1 << 16;

  private ChattyLibrary() {}

  public static void apply(CUfunction kernel, Pointer arguments) {
    roundTrip(kernel, arguments);
  }

  private static void roundTrip(CUfunction kernel, Pointer arguments) {
    CUdeviceptr buffer = new CUdeviceptr();
    cuMemAlloc(buffer, BYTES);
    cuLaunchKernel(kernel, 1024, 1, 1, 256, 1, 1, 0, null, arguments, null);
    cuMemcpyDtoH(Pointer.to(new byte[BYTES]), buffer, BYTES);
    cuMemFree(buffer);
  }
}
