package dev.gpuagent.it.natives;

import static dev.gpuagent.it.natives.Pointers.raw;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Function;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.List;

/** Does what its arguments say. At "wait" it says "ready" and a count, and reads a line. */
public final class CommandBuffers {
  static final int RUNS = 8;
  static final String NAME = "3 x spin + 1 x add in a command buffer";

  private final Pointers pointers = new Pointers();
  private final long queue = raw(pointers.queue);
  private final Object data = pointers.cl.buffer(1);
  private final long spin = raw(pointers.cl.kernel("spin", pointers.cl.buffer(1), 3_000_000));
  private final long add = raw(pointers.cl.kernel("add", data, 1));
  private long commands;

  public static void main(String[] arguments) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    CommandBuffers program = new CommandBuffers();
    int waits = 0;
    for (String step : arguments) {
      switch (step) {
        case "wait" -> {
          System.out.println("ready " + ++waits);
          input.readLine();
        }
        case "record" -> program.record();
        case "crowd" -> program.crowd();
        case "run" -> program.run();
        case "await" -> program.awaitRun();
        default -> program.misuse();
      }
    }
    System.out.println("result " + program.pointers.cl.first(program.pointers.queue, program.data));
  }

  private void record() {
    commands = pointers.make("clCreateCommandBufferKHR", 1, new long[] {queue}, null, null);
    for (long kernel : List.of(spin, spin, add, spin)) {
      pointers.call(
          "clCommandNDRangeKernelKHR",
          commands,
          null,
          null,
          kernel,
          1,
          null,
          new long[] {1},
          null,
          0,
          null,
          null,
          null);
    }
    pointers.call("clFinalizeCommandBufferKHR", commands);
    pointers.call("clRetainCommandBufferKHR", commands);
    pointers.call("clReleaseCommandBufferKHR", commands);
  }

  /** As many as the agent follows. */
  private void crowd() {
    for (int i = 0; i < 4096; i++) {
      pointers.make("clCreateCommandBufferKHR", 1, new long[] {queue}, null, null);
    }
  }

  private void run() {
    for (int i = 0; i < RUNS; i++) {
      // PoCL 3.1 may count a run as pending for a moment after clFinish.
      while (enqueue() == -59) {
        Thread.yield();
      }
      pointers.cl.finish(pointers.queue);
    }
  }

  private void awaitRun() {
    long[] event = new long[1];
    while (pointers.call("clEnqueueCommandBufferKHR", 0, null, commands, 0, null, event) == -59) {
      Thread.yield();
    }
    Function.getFunction("OpenCL", "clWaitForEvents").invokeInt(new Object[] {1, event});
  }

  private int enqueue() {
    Function enqueue = pointers.get("clEnqueueCommandBufferKHR");
    // @run
    return enqueue.invokeInt(new Object[] {0, null, commands, 0, null, null});
  }

  /** Prints what must be the same with and without the agent. */
  private void misuse() {
    String enqueue = "clEnqueueCommandBufferKHR";
    long open = pointers.make("clCreateCommandBufferKHR", 1, new long[] {queue}, null, null);
    Object never = pointers.cl.userEvent();
    System.out.println(pointers.call(enqueue, 0, null, open, 1, new long[] {raw(never)}, null));
    System.out.println(pointers.call(enqueue, 0, null, 0L, 0, null, null));
    System.out.println(pointers.call(enqueue, 0, null, commands, 1, null, null));
    System.out.println(pointers.call(enqueue, 1, null, commands, 0, null, null));

    // It has 15 parameters, or in later versions 16. The last but one is written.
    long from = raw(pointers.cl.buffer(4));
    long to = raw(pointers.cl.buffer(4));
    long[] origin = new long[3];
    int[] point = {-1};
    Object[] later = {
      open,
      null,
      null,
      from,
      to,
      origin,
      origin,
      new long[] {4, 1, 1},
      0L,
      0L,
      0L,
      0L,
      0,
      null,
      point,
      null
    };
    Object[] earlier = Arrays.copyOfRange(later, 1, later.length);
    earlier[0] = open;
    System.out.println(
        pointers.call("clCommandCopyBufferRectKHR", Boolean.getBoolean("later") ? later : earlier)
            + " point "
            + point[0]);

    Object gate = pointers.cl.userEvent();
    long[] event = new long[1];
    System.out.println(
        pointers.call(enqueue, 1, new long[] {queue}, commands, 1, new long[] {raw(gate)}, event));
    System.out.println(pointers.ask("clGetEventInfo", event[0], 0x11D1));
    System.out.println(pointers.ask("clGetEventInfo", event[0], 0x11D0) == queue);
    pointers.cl.complete(gate, 0);
    pointers.cl.finish(pointers.queue);
    System.out.println(pointers.ask("clGetEventProfilingInfo", event[0], 0x1283));
  }
}
