package dev.gpuagent.it.memory;

import dev.gpuagent.it.programs.CudaDevice;
import java.lang.ref.Cleaner;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;

/**
 * A service with weights, two caches and scratch buffers, which four threads call. The arguments
 * are how it is ill, if at all, and the requests of each thread.
 */
public final class Server {
  static final long MIB = 1 << 20;

  private final CudaDevice gpu = new CudaDevice(0);
  private final CUfunction kernel = gpu.kernel("nothing");
  private final Map<Integer, CUdeviceptr> results = new HashMap<>();
  private final Deque<CUdeviceptr> recent = new ArrayDeque<>();
  private final Random random = new Random(1);
  private final Cleaner cleaner = Cleaner.create();
  private final Semaphore cleaned = new Semaphore(0);
  private final String illness;
  private int served;

  private Server(String illness) {
    this.illness = illness;
  }

  public static void main(String[] arguments) throws InterruptedException {
    Server server = new Server(arguments[0]);
    for (int i = 0; i < 100; i++) {
      // @weights
      server.allocate(4 * MIB);
    }
    List<Thread> threads =
        IntStream.range(0, 4)
            .mapToObj(n -> new Thread(() -> server.serve(Integer.parseInt(arguments[1]))))
            .toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private void serve(int requests) {
    JCudaDriver.cuCtxSetCurrent(gpu.context);
    for (int i = 0; i < requests; i++) {
      CUdeviceptr scratch = new CUdeviceptr();
      // @scratch
      JCudaDriver.cuMemAlloc(scratch, 3 * MIB);
      remember();
      JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, null, null);
      JCudaDriver.cuCtxSynchronize();
      JCudaDriver.cuMemFree(scratch);
    }
  }

  private synchronized void remember() {
    results.computeIfAbsent(random.nextInt(200), key -> allocate(MIB));
    recent.add(allocate(1 + random.nextInt(1 << 20)));
    if (recent.size() > 50) {
      JCudaDriver.cuMemFree(recent.remove());
    }
    served++;
    if (illness.equals("leak") && served % 10 == 0) {
      // @leak
      allocate(2 * MIB);
    } else if (illness.equals("unclosed")) {
      leaveToCollector();
    }
  }

  private void leaveToCollector() {
    CUdeviceptr memory = new CUdeviceptr();
    // @unclosed
    JCudaDriver.cuMemAlloc(memory, 2 * MIB);
    cleaner.register(
        new Object(),
        () -> {
          JCudaDriver.cuCtxSetCurrent(gpu.context);
          JCudaDriver.cuMemFree(memory);
          cleaned.release();
        });
    if (served % 100 == 0) {
      System.gc();
      cleaned.acquireUninterruptibly(100);
    }
  }

  private CUdeviceptr allocate(long bytes) {
    CUdeviceptr memory = new CUdeviceptr();
    // @helper
    JCudaDriver.cuMemAlloc(memory, bytes);
    return memory;
  }
}
