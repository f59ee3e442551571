package dev.gpuagent.it.load;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.CudaDevice;
import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;

/**
 * Launches once under each of 200,000 keys, all inside the range "train". They differ in what its
 * argument names. At the end it prints the most heap that it has found alive.
 */
public final class ManyKeys {
  static final int KEYS = 200_000;

  private final CudaDevice gpu = new CudaDevice(0);
  private final CUfunction kernel = gpu.kernel("nothing");

  public static void main(String[] arguments) {
    ManyKeys program = new ManyKeys();
    long mostBytes = 0;
    try (GpuRange train = GpuRange.open("train")) {
      for (int i = 0; i < KEYS; i++) {
        switch (arguments[0]) {
          case "numbered ranges" -> program.launchIn("step " + i);
          case "named ranges" ->
              program.launchIn(
                  Integer.toString(i)
                      .chars()
                      .mapToObj(digit -> Character.toString('k' + digit - '0'))
                      .collect(joining()));
          case "stacks" -> program.descend((1 << 18) + i, 1);
          default -> program.descend(1, 1 + i);
        }
        if (i % 20_000 == 19_999) {
          JCudaDriver.cuCtxSynchronize();
          System.gc();
          mostBytes =
              Math.max(
                  mostBytes,
                  Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
        }
      }
    }
    System.out.println(mostBytes);
  }

  private void launchIn(String name) {
    try (GpuRange range = GpuRange.open(name)) {
      descend(1, 1);
    }
  }

  private void descend(int way, int blocks) {
    if (way == 1) {
      // @launch
      JCudaDriver.cuLaunchKernel(kernel, blocks, 1, 1, 1, 1, 1, 0, null, null, null);
    } else if (way % 2 == 0) {
      descend(way / 2, blocks);
    } else {
      descend(way >> 1, blocks);
    }
  }
}
