package dev.gpuagent.it.service;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.CudaDevice;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;

/** Hands requests on in every way. Argument: cuda, where a unit of work takes 100 us, or opencl. */
@SuppressWarnings("try")
public final class Handlers {
  static final String AWKWARD_ID = "<b>\"ядро\"\n\033[2J";

  private final IntConsumer device;

  private Handlers(IntConsumer device) {
    this.device = device;
  }

  public static void main(String[] arguments) throws Exception {
    Handlers handlers = new Handlers(arguments[0].equals("cuda") ? cuda() : openCl());
    ExecutorService plain = Executors.newSingleThreadExecutor();
    handlers.requests(GpuRange.wrap(plain));
    handlers.tasks(plain);
    handlers.virtualThreads();
    plain.shutdown();
    try (GpuRange range = GpuRange.open("refused", 1)) {
      GpuRange.wrap(plain).execute(() -> {});
    } catch (RejectedExecutionException expected) {
      System.out.println("done");
    }
  }

  /** Request n takes n units, but for a slow one. Each range is closed before its work begins. */
  private void requests(ExecutorService pool) throws Exception {
    for (int n = 1; n <= 100; n++) {
      CountDownLatch closed = new CountDownLatch(1);
      int units = n == 42 ? 500 : n;
      CompletableFuture<Void> answer;
      try (GpuRange request = GpuRange.open("request", n == 99 ? AWKWARD_ID : n)) {
        pool.submit(() -> closed.await(1, TimeUnit.HOURS));
        answer =
            CompletableFuture.runAsync(() -> work(1), pool).thenRunAsync(() -> work(units), pool);
      }
      closed.countDown();
      answer.get();
      // Its last task returns after the answer, and printed times are rounded outwards.
      pool.submit(() -> {}).get();
      Thread.sleep(1);
    }
  }

  private void tasks(ExecutorService plain) throws Exception {
    Runnable outside = GpuRange.wrap(() -> work(1));
    try (GpuRange batch = GpuRange.open("batch", "b")) {
      plain.submit(GpuRange.wrap(() -> work(1))).get();
      plain.submit(() -> work(1)).get();
      outside.run();
      work(2);
      try (GpuRange item = GpuRange.open("item", "i")) {
        Callable<Integer> failing =
            () -> {
              try (GpuRange inner = GpuRange.open("inner")) {
                work(4);
                throw new IllegalStateException();
              }
            };
        plain.invokeAll(List.of(GpuRange.wrap(failing)));
        plain.submit(() -> work(1)).get();
        CompletableFuture.runAsync(() -> work(8), GpuRange.wrap((Executor) plain)).get();
      }
    }
  }

  private void virtualThreads() throws Exception {
    ExecutorService threads =
        GpuRange.wrap(
            (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
    for (int n = 0; n < 20; n++) {
      try (GpuRange range = GpuRange.open("virtual", n)) {
        threads.submit(
            () -> {
              work(1);
              Thread.sleep(5);
              work(2);
              return null;
            });
      }
    }
    threads.shutdown();
    threads.awaitTermination(1, TimeUnit.HOURS);
  }

  private synchronized void work(int units) {
    device.accept(units);
  }

  private static IntConsumer cuda() {
    CudaDevice gpu = new CudaDevice(0);
    CUfunction spin = gpu.kernel("spin");
    return units -> {
      JCudaDriver.cuCtxSetCurrent(gpu.context);
      JCudaDriver.cuLaunchKernel(
          spin, 1, 1, 1, 1, 1, 1, 0, null, CudaDevice.spinFor(100_000L * units), null);
      JCudaDriver.cuCtxSynchronize();
    };
  }

  private static IntConsumer openCl() {
    OpenCl cl = OpenCl.open();
    Object queue = cl.queue(0);
    Object add = cl.kernel("add", cl.buffer(64), 1);
    return units -> {
      cl.launch(queue, add, 64);
      cl.finish(queue);
    };
  }
}
