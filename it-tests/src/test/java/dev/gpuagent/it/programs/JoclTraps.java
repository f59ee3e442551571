package dev.gpuagent.it.programs;

import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clReleaseEvent;

import dev.gpuagent.it.programs.binding.Jocl;
import org.jocl.CLException;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** JOCL's own habits: an event object is overwritten by each call, and zeroed by a failed one. */
public final class JoclTraps {
  public static void main(String[] arguments) {
    Jocl cl = new Jocl();
    cl_command_queue queue = cl.queue(0);
    cl_mem data = cl.buffer(1);
    cl_kernel add = cl.kernel("add", data, 1);
    cl_event reused = new cl_event();
    long[] one = {1};
    for (int i = 0; i < 100; i++) {
      clEnqueueNDRangeKernel(queue, add, 1, null, one, null, 0, null, reused);
      clReleaseEvent(reused);
      try {
        System.out.print(clEnqueueNDRangeKernel(queue, add, 0, null, one, null, 0, null, reused));
      } catch (CLException e) {
        System.out.print(e.getMessage() + " at " + e.getStackTrace()[1]);
      }
      System.out.println(" " + reused);
    }
    try {
      clEnqueueNDRangeKernel(null, add, 1, null, one, null, 0, null, null);
    } catch (RuntimeException e) {
      System.out.println(e);
    }
    System.out.println("result " + cl.first(queue, data));
  }
}
