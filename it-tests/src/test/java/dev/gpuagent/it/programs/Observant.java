package dev.gpuagent.it.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.it.programs.binding.OpenCl;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

/** Prints all that could give the agent away, each time it is asked and once at its end. */
public final class Observant {
  private static final int PROPERTIES = 0x1093;
  private static final int PROPERTIES_ARRAY = 0x1098;

  public static void main(String[] arguments) {
    OpenCl cl = OpenCl.open();
    Object data = cl.buffer(1);
    Object add = cl.kernel("add", data, 1);
    List<Object> queues =
        List.of(
            cl.queue(0),
            cl.queue(OpenCl.PROFILING),
            cl.queue(OpenCl.OUT_OF_ORDER),
            cl.queueFromList(null),
            cl.queueFromList(new long[] {PROPERTIES, OpenCl.OUT_OF_ORDER}),
            cl.queueFromList(new long[] {PROPERTIES, OpenCl.PROFILING}));
    System.out.println("ready");
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(line -> System.out.println(look(cl, queues, add)));
    System.out.println(look(cl, queues, add) + " result " + cl.first(queues.get(0), data));
  }

  private static String look(OpenCl cl, List<Object> queues, Object kernel) {
    List<Object> seen = new ArrayList<>();
    for (Object queue : queues) {
      Object event = cl.launchAfter(queue, kernel, null);
      cl.finish(queue);
      seen.addAll(
          List.of(
              cl.queueInfo(queue, PROPERTIES),
              cl.queueInfo(queue, PROPERTIES_ARRAY),
              cl.isOn(event, queue),
              cl.askForTime(event)));
      cl.releaseEvent(event);
    }
    return seen.toString();
  }
}
