package dev.gpuagent.it.natives;

import com.sun.jna.Function;
import dev.gpuagent.it.programs.binding.OpenCl;

/**
 * Calls a function of a library, or loads a class. With a third argument it then waits after each
 * of many OpenCL launches, and computes in between.
 */
public final class OtherApi {
  public static void main(String[] arguments) throws ClassNotFoundException {
    if (arguments[0].equals("class")) {
      Class.forName(arguments[1]);
    } else {
      Function.getFunction(arguments[0], arguments[1]).invokeInt(new Object[] {new int[1]});
    }
    if (arguments.length > 2) {
      OpenCl cl = OpenCl.open();
      Object queue = cl.queue(0);
      Object add = cl.kernel("add", cl.buffer(64), 1);
      for (int i = 0; i < 50; i++) {
        cl.launch(queue, add, 64);
        cl.finish(queue);
        for (long startNs = System.nanoTime(); System.nanoTime() - startNs < 5_000_000; ) {
          Thread.onSpinWait();
        }
      }
    }
  }
}
