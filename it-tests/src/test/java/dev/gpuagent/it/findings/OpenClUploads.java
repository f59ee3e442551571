package dev.gpuagent.it.findings;

import dev.gpuagent.api.GpuRange;
import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;

/** Uploads a buffer twenty times in each of several ways, each in a range that names it. */
public final class OpenClUploads {
  static final int ROUNDS = 20;
  private static final int INTS = 1 << 16;

  /** No sample has this byte. */
  private static final int BETWEEN_SAMPLES = 5000;

  private final OpenCl cl = OpenCl.open();
  private final Object queue = cl.queue(0);
  private final Object other = cl.buffer(INTS);
  private Object buffer;
  private Object look;
  private Object add;
  private ByteBuffer host;

  private OpenClUploads() {}

  public static void main(String[] arguments) {
    new OpenClUploads().run();
  }

  private void run() {
    each("only read", round -> cl.launch(queue, look, 64));
    each("no kernel", round -> {});
    each(
        "written by a kernel",
        round -> {
          cl.launch(queue, look, 64);
          cl.launch(queue, add, 64);
        });
    each(
        "bound elsewhere",
        round -> {
          cl.bind(add, other, 1);
          cl.launch(queue, add, 64);
          cl.launch(queue, look, 64);
        });
    each(
        "written through a sub-buffer",
        round -> {
          if (round == 0) {
            cl.bind(add, cl.subBuffer(buffer, INTS), 1);
          }
          cl.launch(queue, add, 64);
          cl.launch(queue, look, 64);
        });
    each("new bytes", round -> host.putInt(0, round + 1));
    each("one new byte", round -> host.put(BETWEEN_SAMPLES, (byte) (round + 1)));
    each("two in turn", round -> host.put(BETWEEN_SAMPLES, (byte) (1 - round % 2)));
    each("new bytes halfway", round -> host.putInt(0, round < 9 ? 0 : 1));
    each("in every fourth", round -> host.put(BETWEEN_SAMPLES, (byte) (round % 4 == 2 ? 1 : 0)));
    each("overwritten", round -> cl.write(queue, buffer, OpenCl.host(1), true));
    each("read back", round -> cl.first(queue, buffer));
    each(
        "downloaded into",
        round -> {
          cl.read(queue, other, host, true);
          host.put(0, new byte[4 * INTS]);
        });
    each(
        "new buffer",
        round -> {
          cl.releaseBuffer(buffer);
          buffer = cl.buffer(INTS);
        });
  }

  @SuppressWarnings("try")
  private void each(String name, IntConsumer between) {
    host = OpenCl.host(INTS);
    buffer = cl.buffer(INTS);
    look = cl.kernel("look", buffer, 0);
    add = cl.kernel("add", buffer, 1);
    try (GpuRange range = GpuRange.open(name)) {
      for (int round = 0; round < ROUNDS; round++) {
        cl.write(queue, buffer, host, true);
        between.accept(round);
      }
      cl.finish(queue);
    }
  }
}
