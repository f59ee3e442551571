package dev.gpuagent.it.load;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.CudaDevice;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;

/**
 * Launches once under each of 200,000 keys, all inside the range "train". They differ in what its
 * first argument names; the second is opencl or cuda. At the end it prints the most heap that it
 * has found alive.
 */
public final class ManyKeys {
  static final int KEYS = 200_000;

  /** Numbered ranges come after so many others, which have used the room for names up. */
  private static final int EARLIER_NAMES = 3000;

  private CUfunction function;
  private CudaDevice device;
  private OpenCl cl;
  private Object queue;
  private Object kernel;

  private ManyKeys(String api) {
    function = api.equals("cuda") ? new CudaDevice(0).kernel("nothing") : null;
    if (function == null) {
      cl = OpenCl.open();
      queue = cl.queue(0);
      kernel = cl.kernel("add", cl.buffer(1), 1);
    }
  }

  public static void main(String[] arguments) {
    ManyKeys program = new ManyKeys(arguments[1]);
    long mostBytes = 0;
    for (int i = 0; arguments[0].startsWith("numbered") && i < EARLIER_NAMES; i++) {
      GpuRange.open(word(i)).close();
    }
    try (GpuRange train = GpuRange.open("train")) {
      for (int i = 0; i < KEYS; i++) {
        switch (arguments[0]) {
          case "numbered ranges" -> program.launchIn("step " + i);
          case "named ranges" -> program.launchIn(word(i));
          case "kernels" -> program.launchNew(i);
          case "stacks" -> program.descend((1 << 18) + i, 1);
          default -> program.descend(1, 1 + i);
        }
        if (i % 1000 == 999) {
          program.finish();
        }
        if (i % 20_000 == 19_999) {
          System.gc();
          mostBytes = Math.max(mostBytes, aliveBytes());
        }
      }
    }
    System.out.println(mostBytes);
  }

  private static long aliveBytes() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  private void finish() {
    if (function == null) {
      cl.finish(queue);
    } else {
      JCudaDriver.cuCtxSynchronize();
    }
  }

  private static String word(int number) {
    return (number < 10 ? "" : word(number / 10)) + (char) ('k' + number % 10);
  }

  /** For CUDA. The stand-in searches a module's kernels one by one. */
  private void launchNew(int number) {
    device = number % 1000 == 0 ? new CudaDevice(0) : device;
    function = device.kernel("gemm_" + word(number));
    descend(1, 1);
  }

  private void launchIn(String name) {
    try (GpuRange range = GpuRange.open(name)) {
      descend(1, 1);
    }
  }

  private void descend(int way, int blocks) {
    if (way == 1 && function == null) {
      // @opencl
      cl.launch(queue, kernel, 1);
    } else if (way == 1) {
      // @cuda
      JCudaDriver.cuLaunchKernel(function, blocks, 1, 1, 1, 1, 1, 0, null, null, null);
    } else if (way % 2 == 0) {
      descend(way / 2, blocks);
    } else {
      descend(way >> 1, blocks);
    }
  }
}
