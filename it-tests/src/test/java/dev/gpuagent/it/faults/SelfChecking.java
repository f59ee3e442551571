package dev.gpuagent.it.faults;

import dev.gpuagent.it.programs.CudaDevice;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.io.File;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.JCudaDriver;
import org.jocl.CL;

/**
 * Checks each result itself while faults are injected, and prints how many operations and faults
 * there were.
 */
public final class SelfChecking {
  private static final int ROUNDS = 400;
  private static final int LAUNCHES = 10;

  public static void main(String[] arguments) {
    int operations = arguments[0].equals("opencl") ? openCl() : cuda();
    LockSupport.parkNanos(500_000_000);
    System.clearProperty("inject");
    System.out.println(
        "operations " + operations + "\ninjected " + Integer.getInteger("injected", 0));
  }

  /** The first queue is older than a recording with a delay, and gets a shadow queue. */
  private static int openCl() {
    OpenCl cl = OpenCl.open();
    Object older = cl.queue(0);
    String properties = cl.queueInfo(older, CL.CL_QUEUE_PROPERTIES);
    while (Thread.getAllStackTraces().keySet().stream()
        .noneMatch(thread -> thread.getName().equals("gpuagent-totals"))) {
      cl.finish(older);
      LockSupport.parkNanos(10_000_000);
    }
    List<Object> queues = List.of(older, cl.queue(0));
    Object data = cl.buffer(1);
    Object blend = cl.kernel("blend", data, 1);
    startInjecting();
    int expected = 0;
    for (int round = 0; round < ROUNDS; round++) {
      Object queue = queues.get(round % 2);
      for (int i = 1; i < LAUNCHES; i++) {
        expect(cl.launch(queue, blend, 1), 0);
        expected = expected * 31 + 1;
      }
      Object event = cl.launchAfter(queue, blend, null);
      expected = expected * 31 + 1;
      cl.finish(queue);
      // On the other queue, so that it shows a finish that came too early.
      expect(cl.first(queues.get(1 - round % 2), data), expected);
      expect(cl.isOn(event, queue), true);
      expect(cl.askForTime(event), CL.CL_PROFILING_INFO_NOT_AVAILABLE);
      expect(cl.queueInfo(queue, CL.CL_QUEUE_PROPERTIES), properties);
      cl.releaseEvent(event);
      LockSupport.parkNanos(3_000_000);
    }
    return ROUNDS * (LAUNCHES + 1);
  }

  private static int cuda() {
    CudaDevice gpu = new CudaDevice(0);
    CUfunction nothing = gpu.kernel("nothing");
    CUdeviceptr data = gpu.allocate(4);
    startInjecting();
    for (int round = 0; round < ROUNDS; round++) {
      JCudaDriver.cuMemsetD32(data, round, 1);
      for (int i = 1; i < LAUNCHES; i++) {
        expect(JCudaDriver.cuLaunchKernel(nothing, 1, 1, 1, 1, 1, 1, 0, null, null, null), 0);
      }
      int[] seen = new int[1];
      JCudaDriver.cuMemcpyDtoH(Pointer.to(seen), data, 4);
      expect(seen[0], round);
      LockSupport.parkNanos(3_000_000);
    }
    return ROUNDS * (LAUNCHES + 1);
  }

  private static void startInjecting() {
    while (new File("run.pftrace").length() == 0) {
      LockSupport.parkNanos(10_000_000);
    }
    System.setProperty("inject", "");
  }

  private static void expect(Object got, Object wanted) {
    if (!got.equals(wanted)) {
      throw new AssertionError(got + " instead of " + wanted);
    }
  }
}
