package dev.gpuagent.it.reports;

import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import dev.gpuagent.it.programs.CudaDevice;
import java.io.IOException;

/**
 * The first device has a pause between two long kernels. The second works through that pause, and
 * then has a few short pauses of its own, deep in a stack. It begins after a line of input, or its
 * end.
 */
public final class Pauses {
  private static final long MS = 1_000_000;

  private Pauses() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    System.out.println("ready");
    System.in.read();
    CudaDevice first = new CudaDevice(0);
    CudaDevice second = new CudaDevice(1);
    launch(second, 1500 * MS);
    launch(first, 400 * MS);
    cuCtxSynchronize();
    nap();
    launch(first, 400 * MS);
    cuCtxSynchronize();
    descend(second, 60);
  }

  private static void nap() throws InterruptedException {
    Thread.sleep(500);
  }

  private static void descend(CudaDevice gpu, int depth) {
    if (depth > 0) {
      descend(gpu, depth - 1);
      return;
    }
    for (int i = 0; i < 40; i++) {
      launch(gpu, 2 * MS);
      cuCtxSynchronize();
      think();
    }
  }

  private static void think() {
    for (long end = System.nanoTime() + 80 * MS; System.nanoTime() < end; ) {
      Thread.onSpinWait();
    }
  }

  private static void launch(CudaDevice gpu, long nanoseconds) {
    cuCtxSetCurrent(gpu.context);
    cuLaunchKernel(
        gpu.kernel("spin"), 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(nanoseconds), null);
  }
}
