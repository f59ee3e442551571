package dev.gpuagent.it.cuda;

import dev.gpuagent.it.programs.CudaDevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** A graph of many kernels, as a language model's step is, with a wait after each launch. */
public final class BigGraph {
  static final int KERNELS = 1000;
  static final int STEPS = 100;

  private BigGraph() {}

  public static void main(String[] arguments) throws InterruptedException {
    CudaDevice device = new CudaDevice(0);
    CUstream stream = device.stream();
    JCudaDriver.cuStreamBeginCapture(stream, 0);
    for (int i = 0; i < KERNELS; i++) {
      CUfunction layer = device.kernel("layer" + i % 50);
      JCudaDriver.cuLaunchKernel(layer, 1, 1, 1, 32, 1, 1, 0, stream, null, null);
    }
    CUgraph graph = new CUgraph();
    JCudaDriver.cuStreamEndCapture(stream, graph);
    CUgraphExec step = new CUgraphExec();
    JCudaDriver.cuGraphInstantiate(step, graph, 0L);
    for (int i = 0; i < STEPS; i++) {
      // @step
      JCudaDriver.cuGraphLaunch(step, stream);
      JCudaDriver.cuStreamSynchronize(stream);
      Thread.sleep(2); // The device stalls, as it would while the next token is chosen.
    }
  }
}
