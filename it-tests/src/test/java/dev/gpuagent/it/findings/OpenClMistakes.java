package dev.gpuagent.it.findings;

import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.ByteBuffer;

/** Takes a rule's name, and "slow" to make that mistake or "fixed" to do the same work well. */
public final class OpenClMistakes {
  private static final int STEPS = 40;
  private static final int INTS = 1 << 16;

  private final OpenCl cl = OpenCl.open();
  private final Object queue = cl.queue(0);
  private final Object memory = cl.buffer(INTS);
  private final Object spin = cl.kernel("spin", memory, 5_000_000);
  private final ByteBuffer host = OpenCl.host(INTS);
  private final boolean fixed;

  private OpenClMistakes(boolean fixed) {
    this.fixed = fixed;
  }

  public static void main(String[] arguments) throws InterruptedException {
    OpenClMistakes program = new OpenClMistakes(arguments[1].equals("fixed"));
    switch (arguments[0]) {
      case "alloc-in-loop" -> program.allocInLoop();
      case "leaked-memory" -> program.leakedMemory();
      case "repeated-compile" -> program.repeatedCompile();
      case "sync-per-launch" -> program.syncPerLaunch();
      case "blocking-copy" -> program.blockingCopy();
      case "small-copies" -> program.smallCopies();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
    program.cl.finish(program.queue);
  }

  private void allocInLoop() {
    for (int i = 0; i < STEPS; i++) {
      // @alloc-in-loop
      Object scratch = fixed ? memory : cl.buffer(INTS);
      cl.write(queue, scratch, host, false);
      if (!fixed) {
        cl.releaseBuffer(scratch);
      }
    }
  }

  private void leakedMemory() {
    Object[] layers = new Object[STEPS];
    for (int i = 0; i < STEPS; i++) {
      // @leaked-memory
      layers[i] = cl.buffer(INTS);
      cl.write(queue, layers[i], host, false);
    }
    for (int i = 0; fixed && i < STEPS; i++) {
      cl.releaseBuffer(layers[i]);
    }
  }

  private void repeatedCompile() {
    for (int i = 0; i < 3; i++) {
      if (!fixed) {
        // @repeated-compile
        cl.compile();
      }
      cl.launch(queue, cl.kernel("add", memory, i), 1);
    }
  }

  private void syncPerLaunch() throws InterruptedException {
    for (int step = 1; step <= STEPS; step++) {
      cl.launch(queue, spin, 1);
      if (!fixed || step == STEPS) {
        // @sync-per-launch
        cl.finish(queue);
      }
      prepareNextStep();
    }
  }

  private void blockingCopy() throws InterruptedException {
    for (int i = 0; i < STEPS; i++) {
      cl.launch(queue, spin, 1);
      // @blocking-copy
      cl.read(queue, memory, host, !fixed);
      prepareNextStep();
    }
  }

  private void smallCopies() {
    host.limit(fixed ? 4 * INTS : 1024);
    for (int sent = 0; sent < 4 * INTS; sent += host.limit()) {
      // @small-copies
      cl.write(queue, memory, host, false);
    }
  }

  private static void prepareNextStep() throws InterruptedException {
    Thread.sleep(5);
  }
}
