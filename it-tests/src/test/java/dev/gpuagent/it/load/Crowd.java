package dev.gpuagent.it.load;

import dev.gpuagent.it.programs.CudaDevice;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** As many request threads as Tomcat has, each with a queue. Its argument is opencl or cuda. */
public final class Crowd {
  static final int THREADS = 200;
  static final int LAUNCHES_EACH = 400;
  static final int BYTES_EACH = 64;

  public static void main(String[] arguments) throws Exception {
    OpenCl cl = arguments[0].equals("opencl") ? OpenCl.open() : null;
    CudaDevice gpu = cl == null ? new CudaDevice(0) : null;
    int burst = Integer.parseInt(arguments[1]);
    CyclicBarrier ready = new CyclicBarrier(THREADS);
    Callable<Object> request =
        () -> cl != null ? serve(cl, burst, ready) : serve(gpu, burst, ready);
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    for (Future<Object> each : pool.invokeAll(Collections.nCopies(THREADS, request))) {
      each.get();
    }
    pool.shutdown();
  }

  private static Object serve(OpenCl cl, int burst, CyclicBarrier ready) throws Exception {
    Object queue = cl.queue(0);
    Object data = cl.buffer(BYTES_EACH / 4);
    Object add = cl.kernel("add", data, 1);
    ready.await();
    for (int i = 1; i <= LAUNCHES_EACH; i++) {
      // @opencl-launch
      cl.launch(queue, add, 1);
      if (i % burst == 0) {
        cl.finish(queue);
      }
    }
    // @opencl-copy
    cl.read(queue, data, OpenCl.host(BYTES_EACH / 4), true);
    return queue;
  }

  private static Object serve(CudaDevice gpu, int burst, CyclicBarrier ready) throws Exception {
    JCudaDriver.cuCtxSetCurrent(gpu.context);
    CUstream stream = gpu.stream();
    CUfunction add = gpu.kernel("nothing");
    CUdeviceptr data = gpu.allocate(BYTES_EACH);
    ready.await();
    for (int i = 1; i <= LAUNCHES_EACH; i++) {
      // @cuda-launch
      JCudaDriver.cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, null, null);
      if (i % burst == 0) {
        JCudaDriver.cuStreamSynchronize(stream);
      }
    }
    // @cuda-copy
    JCudaDriver.cuMemcpyDtoH(Pointer.to(new byte[BYTES_EACH]), data, BYTES_EACH);
    return stream;
  }
}
