package dev.gpuagent.it.reports;

import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** Launches a kernel of each given name, which only the stand-in GPU allows. */
public final class NamedKernel {
  private NamedKernel() {}

  public static void main(String[] names) {
    JCudaDriver.setExceptionsEnabled(true);
    JCudaDriver.cuInit(0);
    CUdevice device = new CUdevice();
    JCudaDriver.cuDeviceGet(device, 0);
    JCudaDriver.cuCtxCreate(new CUcontext(), 0, device);
    CUmodule module = new CUmodule();
    JCudaDriver.cuModuleLoadData(module, "any");
    for (String name : names) {
      CUfunction function = new CUfunction();
      JCudaDriver.cuModuleGetFunction(function, module, name);
      JCudaDriver.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, null, null, null);
    }
    JCudaDriver.cuCtxSynchronize();
  }
}
