package dev.gpuagent.it.programs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import jcuda.driver.CUfunction;

/** Launches until its input ends, and answers each line with the number of launches so far. */
public final class CudaLoop {
  private static volatile long launches;

  public static void main(String[] arguments) {
    CudaDevice gpu = new CudaDevice(0);
    CUfunction spin = gpu.kernel("spin");
    Thread answering =
        new Thread(
            () ->
                new BufferedReader(new InputStreamReader(System.in, UTF_8))
                    .lines()
                    .forEach(line -> System.out.println(launches)));
    answering.start();
    System.out.println("ready");
    while (answering.isAlive()) {
      // @launch
      cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(2_000_000), null);
      cuCtxSynchronize();
      launches++;
    }
  }
}
