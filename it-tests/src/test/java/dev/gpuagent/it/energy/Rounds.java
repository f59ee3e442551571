package dev.gpuagent.it.energy;

import java.io.IOException;

/**
 * Takes a number of rounds. Each runs the hot kernel, then the cool one, and then rests. It ends
 * when its input does.
 */
public final class Rounds {
  static final int HOT_LAUNCHES = 23;
  static final int COOL_LAUNCHES = 31;

  private Rounds() {}

  public static void main(String[] arguments) throws InterruptedException, IOException {
    Board board = new Board(0);
    for (int round = 1; round <= Integer.parseInt(arguments[0]); round++) {
      Thread.sleep(170L * (1 + round % 3));
      board.launch("hot", HOT_LAUNCHES).launch("cool", COOL_LAUNCHES).finish();
      System.out.println("round " + round);
    }
    Thread.sleep(300);
    System.out.println("done");
    System.in.readAllBytes();
  }
}
