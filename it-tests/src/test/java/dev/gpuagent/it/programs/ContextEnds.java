package dev.gpuagent.it.programs;

import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;

/** One context goes with its 16 MiB. The other keeps 12, unless an argument has it reset. */
public final class ContextEnds {
  public static void main(String[] arguments) {
    CudaDevice gpu = new CudaDevice(0);
    for (int i = 0; i < 12; i++) {
      // @leaked
      JCudaDriver.cuMemAlloc(new CUdeviceptr(), 1 << 20);
    }
    JCudaDriver.cuLaunchKernel(gpu.kernel("nothing"), 1, 1, 1, 1, 1, 1, 0, null, null, null);
    CUcontext second = new CUcontext();
    JCudaDriver.cuCtxCreate(second, 0, gpu.device);
    for (int i = 0; i < 16; i++) {
      JCudaDriver.cuMemAlloc(new CUdeviceptr(), 1 << 20);
    }
    JCudaDriver.cuCtxDestroy(second);
    if (arguments.length > 0) {
      JCuda.cudaDeviceSynchronize();
      JCuda.cudaDeviceReset();
    }
  }
}
