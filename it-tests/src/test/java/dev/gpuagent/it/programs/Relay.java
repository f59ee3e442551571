package dev.gpuagent.it.programs;

import dev.gpuagent.it.programs.binding.OpenCl;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps queues busy with work whose result depends on its order, and checks that result until its
 * input ends. It answers each line with the number of rounds so far.
 */
public final class Relay {
  private static volatile long rounds;

  public static void main(String[] arguments) {
    OpenCl cl = OpenCl.open();
    Object data = cl.buffer(1);
    Object odd = cl.kernel("blend", data, 1);
    Object even = cl.kernel("blend", data, 2);
    Object inOrder = cl.queue(0);
    Object outOfOrder = cl.queue(OpenCl.OUT_OF_ORDER);
    Thread answering =
        new Thread(
            () ->
                new BufferedReader(
                        new InputStreamReader(System.in, java.nio.charset.StandardCharsets.UTF_8))
                    .lines()
                    .forEach(line -> System.out.println(rounds)));
    answering.setDaemon(true);
    answering.start();
    System.out.println("ready");
    for (int expected = 0; answering.isAlive(); rounds++) {
      for (int i = 0; i < 3; i++) {
        // @in-order
        cl.launch(inOrder, odd, 1);
        expected = expected * 31 + 1;
      }
      Object event = cl.launchAfter(inOrder, even, null);
      cl.releaseEvent(cl.launchAfter(outOfOrder, odd, event));
      cl.releaseEvent(event);
      cl.barrier(outOfOrder);
      // @out-of-order
      cl.launch(outOfOrder, even, 1);
      cl.barrier(outOfOrder);
      expected = ((expected * 31 + 2) * 31 + 1) * 31 + 2;
      if (cl.first(outOfOrder, data) != expected) {
        throw new AssertionError("a wrong result in round " + rounds);
      }
      LockSupport.parkNanos(2_000_000);
    }
  }
}
