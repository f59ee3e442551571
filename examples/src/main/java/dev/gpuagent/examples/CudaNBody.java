package dev.gpuagent.examples;

import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemsetD8;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;

import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** {@link NBody} through JCuda's driver API. Argument: the number of steps. */
public final class CudaNBody {
  private static final int STARS = 32_768;
  private static final int BLOCK = 256;
  private static final long BYTES = 16L * STARS;

  private CudaNBody() {}

  public static void main(String[] arguments) {
    int steps = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1000;
    JCudaDriver.setExceptionsEnabled(true);
    cuInit(0);
    CUdevice device = new CUdevice();
    cuDeviceGet(device, 0);
    CUcontext context = new CUcontext();
    cuCtxCreate(context, 0, device);
    CUmodule module = new CUmodule();
    cuModuleLoadData(module, Resources.text("nbody.ptx"));
    simulate(function(module, "accelerate"), function(module, "move"), steps);
    cuCtxDestroy(context);
  }

  private static void simulate(CUfunction accelerate, CUfunction move, int steps) {
    float[] stars = Stars.scattered(STARS);
    CUdeviceptr positions = new CUdeviceptr();
    CUdeviceptr speeds = new CUdeviceptr();
    cuMemAlloc(positions, BYTES);
    cuMemAlloc(speeds, BYTES);
    cuMemcpyHtoD(positions, Pointer.to(stars), BYTES);
    cuMemsetD8(speeds, (byte) 0, BYTES);
    Pointer count = Pointer.to(new int[] {STARS});
    Pointer parameters = Pointer.to(Pointer.to(positions), Pointer.to(speeds), count);
    for (int step = 1; step <= steps; step++) {
      cuLaunchKernel(accelerate, STARS / BLOCK, 1, 1, BLOCK, 1, 1, 0, null, parameters, null);
      cuLaunchKernel(move, STARS / BLOCK, 1, 1, BLOCK, 1, 1, 0, null, parameters, null);
      if (step % 250 == 0 || step == steps) {
        cuMemcpyDtoH(Pointer.to(stars), positions, BYTES);
        System.out.println("step " + step + ": " + Stars.describe(stars));
      }
    }
    cuMemFree(positions);
    cuMemFree(speeds);
  }

  private static CUfunction function(CUmodule module, String name) {
    CUfunction function = new CUfunction();
    cuModuleGetFunction(function, module, name);
    return function;
  }
}
