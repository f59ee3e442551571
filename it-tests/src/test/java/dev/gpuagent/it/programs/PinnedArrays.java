package dev.gpuagent.it.programs;

import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;

import java.io.IOException;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;

/** Keeps Java arrays pinned inside CUDA calls while another thread forces collections. */
public final class PinnedArrays {
  public static final int ROUNDS = 20_000;
  private static volatile Object garbage;

  public static void main(String[] arguments) throws IOException {
    Thread allocating =
        new Thread(
            () -> {
              while (true) {
                garbage = new byte[64 << 10];
              }
            });
    allocating.setDaemon(true);
    allocating.start();
    CudaDevice gpu = new CudaDevice(0);
    CUdeviceptr memory = gpu.allocate(4096);
    CUfunction spin = gpu.kernel("spin");
    for (int i = 0; i < ROUNDS; i++) {
      cuMemcpyHtoD(memory, Pointer.to(new float[1024]), 4096);
      cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(1000), null);
    }
    if (List.of(arguments).contains("wait")) {
      System.out.println("done");
      System.in.read();
    }
    System.exit(0);
  }
}
