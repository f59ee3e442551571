package dev.gpuagent.it.bench;

import dev.gpuagent.it.programs.CudaDevice;
import dev.gpuagent.it.programs.binding.Jocl;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * A steady service: four workers serve 100 requests a second, of 10 launches and a wait each, from
 * stacks 30 deep. At a line of input it prints its launches and falls idle, until its input ends.
 * Argument: opencl or cuda.
 */
public final class Service {
  private static final int WORKERS = 4;
  private static final int PERIOD_MS = 40;
  private static final int LAUNCHES_A_REQUEST = 10;
  private static final int LEVELS = 20;
  private static final AtomicLong LAUNCHES = new AtomicLong();

  /** A worker's queue. The launch takes its place in the request. */
  private record Lane(IntConsumer launch, Runnable await) {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Jocl cl = arguments[0].equals("opencl") ? new Jocl() : null;
    List<ScheduledExecutorService> workers =
        Stream.generate(Executors::newSingleThreadScheduledExecutor).limit(WORKERS).toList();
    for (int i = 0; i < WORKERS; i++) {
      ThreadLocal<Lane> lane = ThreadLocal.withInitial(() -> cl != null ? openCl(cl) : cuda());
      workers
          .get(i)
          .scheduleAtFixedRate(
              () -> serve(LEVELS, lane.get()),
              PERIOD_MS / WORKERS * i,
              PERIOD_MS,
              TimeUnit.MILLISECONDS);
    }
    System.in.read();
    for (ScheduledExecutorService worker : workers) {
      worker.shutdown();
      worker.awaitTermination(1, TimeUnit.MINUTES);
    }
    System.out.println(LAUNCHES.get());
    System.in.readAllBytes();
  }

  private static void serve(int levels, Lane lane) {
    if (levels > 0) {
      serve(levels - 1, lane);
      return;
    }
    for (int i = 0; i < LAUNCHES_A_REQUEST; i++) {
      lane.launch.accept(i);
    }
    lane.await.run();
    LAUNCHES.addAndGet(LAUNCHES_A_REQUEST);
  }

  private static Lane openCl(Jocl cl) {
    Object queue = cl.queue(0);
    Object add = cl.kernel("add", cl.buffer(256), 1);
    return new Lane(place -> cl.launch(queue, add, 64 << place % 3), () -> cl.finish(queue));
  }

  private static Lane cuda() {
    CudaDevice gpu = new CudaDevice(0);
    CUfunction kernel = gpu.kernel("nothing");
    CUstream stream = gpu.stream();
    return new Lane(
        place ->
            JCudaDriver.cuLaunchKernel(
                kernel, 1 + place % 3, 1, 1, 64, 1, 1, 0, stream, null, null),
        () -> JCudaDriver.cuStreamSynchronize(stream));
  }
}
