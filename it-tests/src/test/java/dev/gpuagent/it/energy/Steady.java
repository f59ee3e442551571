package dev.gpuagent.it.energy;

import dev.gpuagent.api.GpuMeter;
import java.io.IOException;

/**
 * Runs the hot kernel for some seconds under a meter, and prints its joules. It ends when its input
 * does.
 */
public final class Steady {
  private Steady() {}

  public static void main(String[] arguments) throws IOException {
    Board board = new Board(0);
    board.launch("cool", 1).finish();
    GpuMeter meter = GpuMeter.forDevice(0).start();
    for (int batch = 0; batch < 2 * Integer.parseInt(arguments[0]); batch++) {
      board.launch("hot", 50).finish();
    }
    System.out.println(meter.stop().joules().orElse(Double.NaN) + " J");
    System.in.readAllBytes();
  }
}
