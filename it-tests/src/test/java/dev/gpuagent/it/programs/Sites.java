package dev.gpuagent.it.programs;

import dev.gpuagent.it.programs.binding.OpenCl;
import java.util.Collections;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Launches from marked lines, in all the ways that Java reaches a line. It exits with 3. */
public final class Sites {
  public static final String ODD_THREAD = "<b>wörker</b> \"1\"";

  private final OpenCl cl = OpenCl.open();
  private final Object queue = cl.queue(0);
  private final Object data = cl.buffer(64);
  private final Object blend = cl.kernel("blend", data, 7);
  private final Object add = cl.kernel("add", data, 3);
  private final Object spin = cl.kernel("spin", data, 20_000);

  public static void main(String[] arguments) throws Exception {
    new Sites().run();
    System.exit(3);
  }

  private void run() throws Exception {
    // @write
    cl.write(queue, data, OpenCl.host(64), true);
    for (int i = 0; i < 100; i++) {
      // @first
      cl.launch(queue, blend, 64);
      // @second
      cl.launch(queue, blend, 64);
    }
    IntStream.range(0, 30)
        .forEach(
            i -> {
              // @lambda
              cl.launch(queue, add, 64);
            });
    descend(5);
    descend(1500);
    Thread worker = new Thread(this::onThread, ODD_THREAD);
    worker.start();
    worker.join();
    ExecutorService threads =
        Runtime.version().feature() >= 21
            ? (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)
            : Executors.newFixedThreadPool(4);
    threads.invokeAll(Collections.nCopies(40, Executors.callable(this::onVirtualThread)));
    threads.shutdown();
    // @failing
    System.out.println("status " + cl.launch(queue, add, -1));
    // @read
    System.out.println("result " + cl.first(queue, data));
  }

  private void descend(int levels) {
    if (levels > 0) {
      descend(levels - 1);
      return;
    }
    // @deep
    cl.launch(queue, spin, 64);
  }

  private void onThread() {
    // @thread
    cl.launch(queue, spin, 64);
  }

  private void onVirtualThread() {
    LockSupport.parkNanos(1_000_000);
    // @virtual
    cl.launch(queue, add, 64);
  }
}
