package dev.gpuagent.it.findings;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;

import dev.gpuagent.it.programs.CudaDevice;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;

/** Takes a rule's name, and "slow" to make that mistake or "fixed" to do the same work well. */
public final class CudaMistakes {
  private static final int STEPS = 40;
  private static final int BYTES = 1 << 20;
  private static final long STEP_NS = 5_000_000;

  private final CudaDevice gpu = new CudaDevice(0);
  private final CUfunction spin = gpu.kernel("spin");
  private final CUdeviceptr memory = gpu.allocate(BYTES);
  private final Pointer pinned = new Pointer();
  private final boolean fixed;

  private CudaMistakes(boolean fixed) {
    this.fixed = fixed;
    cuMemAllocHost(pinned, BYTES);
  }

  public static void main(String[] arguments) throws InterruptedException {
    CudaMistakes program = new CudaMistakes(arguments[1].equals("fixed"));
    switch (arguments[0]) {
      case "alloc-in-loop" -> program.allocInLoop();
      case "leaked-memory" -> program.leakedMemory();
      case "repeated-compile" -> program.repeatedCompile();
      case "tiny-kernels" -> program.tinyKernels();
      case "sync-per-launch" -> program.syncPerLaunch();
      case "blocking-copy" -> program.blockingCopy();
      case "small-copies" -> program.smallCopies();
      case "pageable-copy" -> program.pageableCopy();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
    cuCtxSynchronize();
  }

  private void allocInLoop() {
    CUdeviceptr scratch = new CUdeviceptr();
    for (int step = 1; step <= STEPS; step++) {
      if (!fixed || step == 1) {
        // @alloc-in-loop
        cuMemAlloc(scratch, BYTES);
      }
      launch();
      if (!fixed || step == STEPS) {
        cuMemFree(scratch);
      }
    }
  }

  private void leakedMemory() {
    CUdeviceptr[] layers = new CUdeviceptr[STEPS];
    for (int i = 0; i < STEPS; i++) {
      layers[i] = new CUdeviceptr();
      // @leaked-memory
      cuMemAlloc(layers[i], BYTES);
      launch();
    }
    for (int i = 0; fixed && i < STEPS; i++) {
      cuMemFree(layers[i]);
    }
  }

  private void repeatedCompile() {
    for (int i = 0; i < 4; i++) {
      // @repeated-compile
      cuModuleLoadData(new CUmodule(), "// variant " + (fixed ? i : 0));
      launch();
    }
  }

  private void tinyKernels() {
    int fused = fixed ? 10 : 1;
    for (int i = 0; i < 2000; i += fused) {
      // @tiny-kernels
      cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(5000L * fused), null);
    }
  }

  private void syncPerLaunch() throws InterruptedException {
    for (int step = 1; step <= STEPS; step++) {
      launch();
      if (!fixed || step == STEPS) {
        // @sync-per-launch
        cuCtxSynchronize();
      }
      prepareNextStep();
    }
  }

  private void blockingCopy() throws InterruptedException {
    for (int i = 0; i < STEPS; i++) {
      launch();
      if (fixed) {
        cuMemcpyDtoHAsync(pinned, memory, BYTES, null);
      } else {
        // @blocking-copy
        cuMemcpyDtoH(pinned, memory, BYTES);
      }
      prepareNextStep();
    }
  }

  private void smallCopies() {
    int piece = fixed ? BYTES : 1024;
    for (int at = 0; at < BYTES; at += piece) {
      // @small-copies
      cuMemcpyHtoDAsync(memory.withByteOffset(at), pinned.withByteOffset(at), piece, null);
    }
  }

  private void pageableCopy() {
    Pointer source = fixed ? pinned : Pointer.to(new byte[BYTES]);
    for (int i = 0; i < 16; i++) {
      // @pageable-copy
      cuMemcpyHtoD(memory, source, BYTES);
    }
    cuMemcpyDtoH(pinned, memory, BYTES);
  }

  private void launch() {
    cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(STEP_NS), null);
  }

  private static void prepareNextStep() throws InterruptedException {
    Thread.sleep(5);
  }
}
