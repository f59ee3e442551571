package dev.gpuagent.it.findings;

import dev.gpuagent.it.programs.binding.OpenCl;
import java.nio.ByteBuffer;

/** Takes a rule's name, a {@link Twin}, and maybe a number of rounds. Prints the time they took. */
public final class OpenClMistakes {
  private static final int STEPS = 40;
  private static final int INTS = 1 << 16;
  private static final int MANY_INTS = 1 << 22;

  private final OpenCl cl = OpenCl.open();
  private final Object queue = cl.queue(0);
  private final Object memory = cl.buffer(INTS);
  private final Object spin = cl.kernel("spin", memory, 5_000_000);
  private final ByteBuffer host = OpenCl.host(INTS);
  private final boolean fixed;
  private Object weights;
  private ByteBuffer weightsOnHost;

  private OpenClMistakes(boolean fixed) {
    this.fixed = fixed;
  }

  public static void main(String[] arguments) {
    OpenClMistakes program = new OpenClMistakes(Twin.of(arguments[1]) == Twin.FIXED);
    // PoCL finishes compiling a kernel at its first launch.
    program.cl.launch(program.queue, program.spin, 1);
    program.cl.finish(program.queue);
    long startNs = System.nanoTime();
    for (int round = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 1;
        round > 0;
        round--) {
      program.run(arguments[0]);
    }
    program.cl.finish(program.queue);
    System.out.println("elapsed_ns " + (System.nanoTime() - startNs));
  }

  private void run(String rule) {
    switch (rule) {
      case "alloc-in-loop" -> allocInLoop();
      case "leaked-memory" -> leakedMemory();
      case "repeated-compile" -> repeatedCompile();
      case "sync-per-launch" -> syncPerLaunch();
      case "blocking-copy" -> blockingCopy();
      case "small-copies" -> smallCopies();
      case "repeated-upload" -> repeatedUpload();
      case "small-groups" -> smallGroups();
      case "small-grid" -> smallGrid();
      default -> throw new IllegalArgumentException(rule);
    }
  }

  private void allocInLoop() {
    // The same bytes each time would be another mistake.
    ByteBuffer other = OpenCl.host(INTS);
    for (int at = 0; at < other.limit(); at += Long.BYTES) {
      other.putLong(at, -1);
    }
    for (int i = 0; i < STEPS; i++) {
      // @alloc-in-loop
      Object scratch = fixed ? memory : cl.buffer(INTS);
      cl.write(queue, scratch, i % 2 == 0 ? host : other, false);
      if (!fixed) {
        cl.releaseBuffer(scratch);
      }
    }
  }

  private void leakedMemory() {
    Object add = cl.kernel("add", memory, 1);
    Object[] layers = new Object[STEPS];
    for (int i = 0; i < STEPS; i++) {
      // @leaked-memory
      layers[i] = cl.buffer(INTS);
      cl.launch(queue, add, INTS);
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

  private void syncPerLaunch() {
    for (int step = 1; step <= STEPS; step++) {
      cl.launch(queue, spin, 1);
      if (!fixed || step == STEPS) {
        // @sync-per-launch
        cl.finish(queue);
      }
      prepareNextStep();
    }
  }

  private void blockingCopy() {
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

  private void repeatedUpload() {
    if (weights == null) {
      weights = cl.buffer(MANY_INTS);
      weightsOnHost = OpenCl.host(MANY_INTS);
    }
    Object look = cl.kernel("look", weights, 64);
    for (int i = 0; i < 5 * STEPS; i++) {
      if (!fixed || i == 0) {
        // @repeated-upload
        cl.write(queue, weights, weightsOnHost, false);
      }
      cl.launch(queue, look, MANY_INTS / 256);
    }
  }

  private void smallGroups() {
    Object add = cl.kernel("add", cl.buffer(MANY_INTS / 4), 1);
    for (int i = 0; i < STEPS; i++) {
      // @small-groups
      cl.launchInGroups(queue, add, MANY_INTS / 4, fixed ? 256 : 2);
    }
  }

  /** The same number of steps, by one work-item or by many. */
  private void smallGrid() {
    int items = fixed ? 1024 : 1;
    Object kernel = cl.kernel("spin", memory, (1 << 23) / items);
    for (int i = 0; i < STEPS; i++) {
      // @small-grid
      cl.launchInGroups(queue, kernel, items, fixed ? 64 : 1);
    }
  }

  private static void prepareNextStep() {
    Twin.compute(5_000_000);
  }
}
