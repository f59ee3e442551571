package dev.gpuagent.it.suites;

import dev.gpuagent.it.programs.binding.OpenCl;

/** The library that the suites test. Its first use loads the binding. */
public final class Device {
  private static Device instance;

  private final OpenCl cl = OpenCl.open();
  private final Object queue = cl.queue(0);
  private final Object add = cl.kernel("add", cl.buffer(64), 1);

  private Device() {}

  public static synchronized void launch(int count) {
    instance = instance == null ? new Device() : instance;
    for (int i = 0; i < count; i++) {
      instance.cl.launch(instance.queue, instance.add, 64);
    }
    if (count > 0) {
      instance.cl.finish(instance.queue);
    }
  }
}
