package dev.gpuagent.it.findings;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import dev.gpuagent.it.programs.CudaDevice;
import jcuda.driver.CUfunction;

/** Leaves the device idle until a launch that no Java line can be named for. */
public final class UnseenLaunch {
  private UnseenLaunch() {}

  public static void main(String[] arguments) throws InterruptedException {
    CUfunction nothing = new CudaDevice(0).kernel("nothing");
    cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 0, null, null, null);
    cuCtxSynchronize();
    Thread.sleep(100);
    CudaDevice.launchUnseen(nothing);
    cuCtxSynchronize();
  }
}
