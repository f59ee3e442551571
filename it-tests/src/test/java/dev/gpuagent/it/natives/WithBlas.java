package dev.gpuagent.it.natives;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.binding.Jocl;
import org.jocl.blast.CLBlast;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;

/** JOCLBlast launches from native code, on a queue that JOCL has made and uses too. */
public final class WithBlas {
  public static void main(String[] arguments) {
    Jocl cl = new Jocl();
    cl_command_queue queue = cl.queue(0);
    cl_mem x = cl.buffer(64);
    cl_mem data = cl.buffer(1);
    Object add = cl.kernel("add", data, Stage.FIRST + Stage.SECOND);
    Stage.awaitStart();
    for (int i = 0; i < Stage.FIRST; i++) {
      // @first
      CLBlast.CLBlastSscal(64, 2, x, 0, 1, queue, null);
    }
    try (GpuRange range = GpuRange.open(Stage.RANGE)) {
      for (int i = 0; i < Stage.SECOND; i++) {
        // @second
        CLBlast.CLBlastSscal(64, 2, x, 0, 1, queue, null);
      }
    }
    cl.launch(queue, add, 1);
    System.out.println("result " + cl.first(queue, data));
  }
}
