package dev.gpuagent.it.energy;

import dev.gpuagent.api.GpuRange;

/** Launches in nested ranges, outside them, and on a thread that has none. */
public final class Ranges {
  private Ranges() {}

  @SuppressWarnings("try")
  public static void main(String[] arguments) throws InterruptedException {
    // This one opens before any binding is loaded.
    GpuRange setUp = GpuRange.open("set-up");
    Board board = new Board(0);
    board.launch("cool", 1).finish();
    setUp.close();
    setUp.close();
    for (int step = 0; step < 4; step++) {
      Thread.sleep(170L * (1 + step % 3));
      try (GpuRange whole = GpuRange.open("step")) {
        try (GpuRange forward = GpuRange.open("forward")) {
          board.launch("hot", 33);
        }
        try (GpuRange failing = GpuRange.open("update")) {
          board.launch("cool", 41);
          throw new IllegalStateException();
        } catch (IllegalStateException expected) {
          board.launch("cool", 2);
        }
        Thread bystander = new Thread(() -> board.launch("cool", 3));
        bystander.start();
        bystander.join();
      }
      board.finish();
    }
    System.out.println("done");
  }
}
