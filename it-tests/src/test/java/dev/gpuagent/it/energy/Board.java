package dev.gpuagent.it.energy;

import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import dev.gpuagent.it.programs.CudaDevice;
import jcuda.driver.CUfunction;

/** A stand-in GPU that runs two kernels of known power. */
final class Board {
  static final String SCENARIO = "idle 60\nkernel hot 10000 400\nkernel cool 10000 150";
  static final double IDLE_WATTS = 60;
  static final double HOT_WATTS = 400;
  static final double COOL_WATTS = 150;
  static final long KERNEL_NS = 10_000_000;

  private final CudaDevice gpu;

  Board(int ordinal) {
    gpu = new CudaDevice(ordinal);
  }

  Board launch(String kernel, int times) {
    cuCtxSetCurrent(gpu.context);
    CUfunction function = gpu.kernel(kernel);
    for (int i = 0; i < times; i++) {
      cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, null, null, null);
    }
    return this;
  }

  void finish() {
    cuCtxSetCurrent(gpu.context);
    cuCtxSynchronize();
  }
}
