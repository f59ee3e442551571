package dev.gpuagent.it.bench;

import dev.gpuagent.it.programs.binding.Jocl;

/** The shortest program that has a trace. */
public final class OneLaunch {
  public static void main(String[] arguments) {
    Jocl cl = new Jocl();
    Object queue = cl.queue(0);
    cl.launch(queue, cl.kernel("add", cl.buffer(64), 1), 64);
    cl.finish(queue);
  }
}
