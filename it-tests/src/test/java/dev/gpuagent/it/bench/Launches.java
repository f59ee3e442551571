package dev.gpuagent.it.bench;

import com.sun.management.ThreadMXBean;
import dev.gpuagent.it.natives.Late;
import dev.gpuagent.it.programs.CudaDevice;
import dev.gpuagent.it.programs.binding.Jocl;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.jocl.CL;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_kernel;

/**
 * Times a million tiny launches, with no warm-up and no pause. Arguments: opencl, cuda or jni, the
 * stack's depth, and the threads. The property "cupti" names a build of cupti_alone.c to start, and
 * "millions" makes more launches.
 */
public final class Launches {
  public static final int BURST = 256;
  private static final int BURSTS = 4000;
  public static final long ALL = (long) BURST * BURSTS;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** A queue of one thread's own. */
  public interface Lane {
    /** Launches {@link #BURST} times, and waits for them. */
    void burst();
  }

  public static void main(String[] arguments) throws Exception {
    int depth = Integer.parseInt(arguments[1]);
    int threads = Integer.parseInt(arguments[2]);
    int millions = Integer.getInteger("millions", 1);
    Jocl cl = arguments[0].equals("opencl") ? new Jocl() : null;
    AtomicLong startNs = new AtomicLong();
    AtomicLong startBytes = new AtomicLong();
    CyclicBarrier ready =
        new CyclicBarrier(
            threads,
            () -> {
              startBytes.set(allocatedBytes());
              startNs.set(System.nanoTime());
            });
    Callable<Void> share =
        () -> {
          // The call, the lane and the binding's method are the last three frames.
          int levels = depth - new Throwable().getStackTrace().length - 3;
          Lane lane = cl != null ? openCl(cl) : arguments[0].equals("jni") ? jni() : cuda();
          if (System.getProperty("cupti") != null) {
            System.load(System.getProperty("cupti"));
            startCupti();
          }
          ready.await();
          descend(levels, lane, millions * BURSTS / threads);
          return null;
        };
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    for (Future<Void> each : pool.invokeAll(Collections.nCopies(threads, share))) {
      each.get();
    }
    System.out.println("ns " + (double) (System.nanoTime() - startNs.get()) / ALL / millions);
    System.out.println("bytes " + (double) (allocatedBytes() - startBytes.get()) / ALL / millions);
    pool.shutdown();
  }

  private static native void startCupti();

  /** By all threads, of which none ends meanwhile. */
  private static long allocatedBytes() {
    return Arrays.stream(THREADS.getThreadAllocatedBytes(THREADS.getAllThreadIds())).sum();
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
  public static Lane openCl(Jocl cl) {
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

  /** The same through a JNI library that only native interception sees. For one thread. */
  private static Lane jni() {
    Late.open();
    return () -> {
      Late.shutGate();
      for (int i = 1; i < BURST; i++) {
        Late.launch();
      }
      Late.openGate();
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
