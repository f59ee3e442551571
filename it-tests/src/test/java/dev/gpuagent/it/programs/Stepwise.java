package dev.gpuagent.it.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.it.programs.binding.OpenCl;
import java.util.Scanner;
import org.lwjgl.system.MemoryUtil;

/**
 * Launches as often as each line of its input says, and answers with the total that the device
 * counted. The first such line loads the binding. "exit" and "halt" end it with 3, and "crash" with
 * a segmentation fault.
 */
public final class Stepwise {
  private final OpenCl cl = OpenCl.open();
  private final Object queue = cl.queue(0);
  private final Object data = cl.buffer(64);
  private final Object add = cl.kernel("add", data, 1);

  public static void main(String[] arguments) {
    System.out.println("ready");
    Stepwise program = null;
    for (Scanner input = new Scanner(System.in, UTF_8); input.hasNextLine(); ) {
      String line = input.nextLine();
      if (line.equals("exit")) {
        System.exit(3);
      } else if (line.equals("halt")) {
        Runtime.getRuntime().halt(3);
      } else if (line.equals("crash")) {
        MemoryUtil.memPutLong(8, 0);
      }
      program = program == null ? new Stepwise() : program;
      System.out.println(program.launch(Long.parseLong(line)));
    }
  }

  private int launch(long count) {
    for (long i = 1; i <= count; i++) {
      // @launch
      cl.launch(queue, add, 64);
      if (i % 100 == 0) {
        cl.finish(queue);
      }
    }
    return cl.first(queue, data);
  }
}
