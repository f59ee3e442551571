package dev.gpuagent.it.energy;

/** Runs the hot kernel on ordinal 0 and, at the same time, the cool one on ordinal 1. */
public final class TwoBoards {
  private TwoBoards() {}

  public static void main(String[] arguments) throws InterruptedException {
    Board first = new Board(0);
    Board second = new Board(1);
    for (int round = 0; round < 3; round++) {
      Thread.sleep(300);
      first.launch("hot", 70);
      second.launch("cool", 70);
      first.finish();
      second.finish();
    }
  }
}
