package dev.gpuagent.it.service;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.binding.OpenCl;

/** One request's queue stands still until the end, while others come and go on another. */
@SuppressWarnings("try")
public final class Stalled {
  static final int REQUESTS = 2000;

  public static void main(String[] arguments) {
    OpenCl cl = OpenCl.open();
    Object stalled = cl.queue(0);
    Object gate = cl.userEvent();
    try (GpuRange range = GpuRange.open("stalled", 0)) {
      cl.launchAfter(stalled, cl.kernel("blend", cl.buffer(1), 1), gate);
    }
    Object queue = cl.queue(0);
    Object add = cl.kernel("add", cl.buffer(1), 1);
    for (int i = 0; i < REQUESTS; i++) {
      try (GpuRange range = GpuRange.open("request", i)) {
        cl.launch(queue, add, 1);
        cl.finish(queue);
      }
    }
    cl.complete(gate, 0);
    cl.finish(stalled);
  }
}
