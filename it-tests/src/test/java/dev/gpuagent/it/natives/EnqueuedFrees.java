package dev.gpuagent.it.natives;

import dev.gpuagent.it.programs.binding.Jocl;
import dev.gpuagent.it.programs.binding.Lwjgl;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.lwjgl.opencl.CL20;

/** Frees shared virtual memory by commands, two blocks of 1 MiB at a time. */
public final class EnqueuedFrees {
  private static final long BYTES = 1 << 20;

  public static void main(String[] arguments) {
    Pointers pointers = new Pointers();
    for (int i = 0; i < 10; i++) {
      if (pointers.cl instanceof Jocl cl) {
        Pointer[] blocks = {
          CL.clSVMAlloc(cl.context, 1, BYTES, 0), CL.clSVMAlloc(cl.context, 1, BYTES, 0)
        };
        CL.clEnqueueSVMFree(
            (cl_command_queue) pointers.queue, 2, blocks, null, null, 0, null, null);
      } else if (pointers.cl instanceof Lwjgl cl) {
        long[] blocks = {
          CL20.nclSVMAlloc(cl.context, 1, BYTES, 0), CL20.nclSVMAlloc(cl.context, 1, BYTES, 0)
        };
        CL20.clEnqueueSVMFree((long) pointers.queue, Lwjgl.words(blocks), null, 0, null, null);
      } else {
        Object[] request = {pointers.context(), 1L, BYTES, 0};
        long[] blocks = {
          pointers.core("clSVMAlloc").invokeLong(request),
          pointers.core("clSVMAlloc").invokeLong(request)
        };
        pointers
            .core("clEnqueueSVMFree")
            .invokeInt(new Object[] {pointers.queue, 2, blocks, null, null, 0, null, null});
      }
      pointers.cl.finish(pointers.queue);
    }
  }
}
