package dev.gpuagent.it.bench;

import dev.gpuagent.it.programs.binding.Jocl;

/** Prints the time of day at which its first launch returned. */
public final class FirstLaunch {
  public static void main(String[] arguments) {
    Jocl cl = new Jocl();
    Object queue = cl.queue(0);
    cl.launch(queue, cl.kernel("add", cl.buffer(64), 1), 64);
    System.out.println(System.currentTimeMillis());
    cl.finish(queue);
  }
}
