package dev.gpuagent.it.bench;

import com.sun.management.ThreadMXBean;
import dev.gpuagent.it.programs.CudaDevice;
import dev.gpuagent.it.programs.binding.Jocl;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_kernel;

/** Times bursts of tiny launches. Arguments: opencl or cuda, the stack's depth, and the threads. */
public final class Launches {
  static final int BURST = 256;
  private static final int BURSTS_A_ROUND = 96;
  private static final int WARM_UP_ROUNDS = 12;
  private static final int ROUNDS = 11;
  static final long ALL = (long) BURST * BURSTS_A_ROUND * (WARM_UP_ROUNDS + ROUNDS);

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** A queue of one thread's own. */
  interface Lane {
    /** Launches {@link #BURST} times, and waits for them. */
    void burst();
  }

  public static void main(String[] arguments) throws Exception {
    int depth = Integer.parseInt(arguments[1]);
    int threads = Integer.parseInt(arguments[2]);
    Jocl cl = arguments[0].equals("opencl") ? new Jocl() : null;
    ThreadLocal<Lane> lanes = ThreadLocal.withInitial(() -> cl == null ? cuda() : openCl(cl));
    Callable<Long> share =
        () -> {
          long before = THREADS.getCurrentThreadAllocatedBytes();
          // The call, the lane and the binding's method are the last three frames.
          descend(
              depth - new Throwable().getStackTrace().length - 3,
              lanes.get(),
              BURSTS_A_ROUND / threads);
          return THREADS.getCurrentThreadAllocatedBytes() - before;
        };
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    double[] nanoseconds = new double[WARM_UP_ROUNDS + ROUNDS];
    long bytes = 0;
    long cpuBeforeNs = 0;
    for (int round = 0; round < nanoseconds.length; round++) {
      bytes = 0;
      cpuBeforeNs = round == WARM_UP_ROUNDS ? cpuNs() : cpuBeforeNs;
      long start = System.nanoTime();
      for (Future<Long> each : pool.invokeAll(Collections.nCopies(threads, share))) {
        bytes += each.get();
      }
      nanoseconds[round] = (double) (System.nanoTime() - start) / BURST / BURSTS_A_ROUND;
      // Lets the compiler and the collector catch up, so that nothing is dropped. The CPU time has
      // their work.
      Thread.sleep(100);
    }
    System.out.println("cpu_ns " + (cpuNs() - cpuBeforeNs) / BURST / BURSTS_A_ROUND / ROUNDS);
    pool.shutdown();
    System.out.println(
        "ns " + Arrays.stream(nanoseconds).skip(WARM_UP_ROUNDS).sorted().toArray()[ROUNDS / 2]);
    System.out.println("bytes " + bytes / BURST / BURSTS_A_ROUND);
  }

  private static long cpuNs() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static void descend(int levels, Lane lane, int bursts) {
    if (levels > 0) {
      descend(levels - 1, lane, bursts);
      return;
    }
    for (int i = 0; i < bursts; i++) {
      lane.burst();
    }
  }

  /** The queue is held shut during a burst: else PoCL's wake-ups swamp the figure. */
  static Lane openCl(Jocl cl) {
    cl_command_queue queue = cl.queue(0);
    cl_kernel kernel = cl.kernel("add", cl.buffer(64), 1);
    long[] items = {64};
    return () -> {
      cl_event gate = cl.userEvent();
      for (int i = 0; i < BURST; i++) {
        cl_event[] after = i == 0 ? new cl_event[] {gate} : null;
        CL.clEnqueueNDRangeKernel(
            queue, kernel, 1, null, items, items, i == 0 ? 1 : 0, after, null);
      }
      cl.complete(gate, CL.CL_COMPLETE);
      cl.finish(queue);
      cl.releaseEvent(gate);
    };
  }

  static Lane cuda() {
    CUfunction kernel = new CudaDevice(0).kernel("nothing");
    CUstream stream = new CUstream();
    JCudaDriver.cuStreamCreate(stream, 0);
    return () -> {
      for (int i = 0; i < BURST; i++) {
        JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, null, null);
      }
      JCudaDriver.cuStreamSynchronize(stream);
    };
  }
}
