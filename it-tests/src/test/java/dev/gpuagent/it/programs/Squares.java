package dev.gpuagent.it.programs;

import com.aparapi.Kernel;

/** A program on Aparapi, which the agent cannot see into. */
public final class Squares {
  public static void main(String[] arguments) {
    int[] squares = new int[16];
    new Kernel() {
      @Override
      public void run() {
        squares[getGlobalId()] = getGlobalId() * getGlobalId();
      }
    }.execute(squares.length);
    System.out.println("result " + squares[15]);
    System.exit(0);
  }
}
