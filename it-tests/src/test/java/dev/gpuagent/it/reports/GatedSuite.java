package dev.gpuagent.it.reports;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.CudaDevice;
import jcuda.driver.CUfunction;

/**
 * Takes tests as NAME=MICROSECONDS, and launches once in each. The name "bench" runs for a time.
 */
public final class GatedSuite {
  private static final long BENCH_NS = 300_000_000;
  private static final int LEAST_ROUNDS = 20;

  private final CUfunction spin = new CudaDevice(0).kernel("spin");

  private GatedSuite() {}

  public static void main(String[] arguments) {
    GatedSuite suite = new GatedSuite();
    for (String test : arguments) {
      String[] parts = test.split("=", -1);
      long nanoseconds = 1000 * Long.parseLong(parts[1]);
      GpuRange range = GpuRange.open(parts[0]);
      if (parts[0].equals("bench")) {
        suite.bench(nanoseconds);
      } else {
        suite.launch(1, nanoseconds);
      }
      range.close();
    }
  }

  /** Only the smaller of the line's two sizes depends on the argument. */
  private void bench(long nanoseconds) {
    long endNs = System.nanoTime() + BENCH_NS;
    for (int round = 0; round < LEAST_ROUNDS || System.nanoTime() < endNs; round++) {
      launch(1, nanoseconds);
      launch(64, 2_000_000);
    }
  }

  private void launch(int blocks, long nanoseconds) {
    cuLaunchKernel(spin, blocks, 1, 1, 32, 1, 1, 0, null, CudaDevice.spinFor(nanoseconds), null);
    cuCtxSynchronize();
  }
}
