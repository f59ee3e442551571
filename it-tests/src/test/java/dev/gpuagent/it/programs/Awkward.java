package dev.gpuagent.it.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Scanner;
import java.util.concurrent.locks.LockSupport;

/** What real programs do that has broken profilers. The argument chooses one. */
public final class Awkward {
  private final OpenCl cl = OpenCl.open();
  private final Object queue = cl.queue(0);
  private final Object data = cl.buffer(64);
  private final Object add = cl.kernel("add", data, 1);

  public static void main(String[] arguments) throws ReflectiveOperationException {
    Awkward.class.getDeclaredMethod(arguments[0]).invoke(new Awkward());
  }

  void plain() {
    launches(queue, 200);
    System.out.println("result " + cl.first(queue, data));
  }

  void overSeconds() {
    for (int i = 0; i < 100; i++) {
      launches(queue, 2);
      LockSupport.parkNanos(15_000_000);
    }
    cl.finish(queue);
  }

  /** The driver hands the same handles out again, for other kernels and queues. */
  void reusedHandles() {
    for (int i = 0; i < 60; i++) {
      Object own = cl.queue(i % 2 == 0 ? 0 : OpenCl.PROFILING);
      Object kernel = cl.kernel(i % 3 == 0 ? "add" : "blend", data, 1);
      cl.launch(own, kernel, 1);
      cl.finish(own);
      cl.releaseKernel(kernel);
      cl.releaseQueue(own);
    }
  }

  void releasedEarly() {
    Object gate = cl.userEvent();
    for (int i = 0; i < 50; i++) {
      cl.releaseEvent(cl.launchAfter(queue, add, gate));
    }
    cl.complete(gate, 0);
    cl.releaseEvent(gate);
    System.out.println("result " + cl.first(queue, data));
  }

  void asynchronous() {
    ByteBuffer host = OpenCl.host(64);
    Object gate = cl.userEvent();
    cl.releaseEvent(cl.launchAfter(queue, add, gate));
    for (int i = 0; i < 40; i++) {
      cl.read(queue, data, host, false);
      cl.write(queue, data, host, false);
    }
    LockSupport.parkNanos(200_000_000);
    cl.complete(gate, 0);
    cl.releaseEvent(gate);
    cl.finish(queue);
    // JOCL releases its own references on other threads.
    while (Thread.getAllStackTraces().entrySet().stream()
        .anyMatch(thread -> Arrays.toString(thread.getValue()).contains("org.jocl"))) {
      Thread.yield();
    }
    System.out.println("result " + host.getInt(0));
  }

  void stuck() {
    Object free = cl.queue(0);
    cl.launchAfter(queue, add, cl.userEvent());
    launches(queue, 4);
    launches(free, 10);
    cl.finish(free);
    System.out.println("leaving");
  }

  /** More than the agent may hold. */
  void flood() {
    Object gate = cl.userEvent();
    cl.launchAfter(queue, add, gate);
    launches(queue, 39_999);
    cl.complete(gate, 0);
    LockSupport.parkNanos(500_000_000);
    cl.finish(queue);
    System.out.println("done");
  }

  void workInShutdownHook() {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  LockSupport.parkNanos(300_000_000);
                  plain();
                }));
    System.out.println("ready");
    new Scanner(System.in, UTF_8).hasNext();
  }

  void workThenWait() {
    plain();
    new Scanner(System.in, UTF_8).hasNext();
  }

  void interruptsEveryThread() {
    for (int i = 0; i < 20; i++) {
      launches(queue, 10);
      Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> thread.getName().startsWith("gpuagent"))
          .forEach(Thread::interrupt);
      LockSupport.parkNanos(30_000_000);
    }
    cl.finish(queue);
  }

  void manyLaunches() {
    for (int i = 0; i < 200; i++) {
      launches(queue, 100);
      cl.finish(queue);
    }
  }

  private void launches(Object to, int count) {
    for (int i = 0; i < count; i++) {
      // @launch
      cl.launch(to, add, 64);
    }
  }
}
