package dev.gpuagent.it.programs;

import static org.jocl.CL.clFinish;

import dev.gpuagent.it.programs.binding.Jocl;
import org.jocl.blast.CLBlast;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_mem;

/** A dot product is two kernels, which JOCLBlast launches from native code. */
public final class Blas {
  public static void main(String[] arguments) {
    Jocl cl = new Jocl();
    cl_command_queue queue = cl.queue(0);
    int n = 1 << 21;
    cl_mem x = cl.buffer(n);
    cl_mem result = cl.buffer(1);
    // @first
    CLBlast.CLBlastSdot(n, result, 0, x, 0, 1, x, 0, 1, queue, null);
    clFinish(queue);
    // Behind a gate, the host's time in the calls adds nothing to the spans.
    cl_event gate = cl.userEvent();
    cl.launchAfter(queue, cl.kernel("add", result, 1), gate);
    for (int i = 0; i < 10; i++) {
      // @dot
      CLBlast.CLBlastSdot(n, result, 0, x, 0, 1, x, 0, 1, queue, null);
    }
    cl.complete(gate, 0);
    System.out.println("result " + cl.first(queue, result));
  }
}
