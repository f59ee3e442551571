package dev.gpuagent.examples;

import java.util.Locale;

/** The start and the result of the heat examples: a square plate with a hot left edge. */
final class Plate {
  static final int SIDE = 256;
  static final long BYTES = 4L * SIDE * SIDE;
  static final int STEPS = 4000;

  private Plate() {}

  static float[] cold() {
    float[] plate = new float[SIDE * SIDE];
    for (int row = 0; row < SIDE; row++) {
      plate[row * SIDE] = 100;
    }
    return plate;
  }

  static double meanOf(float[] plate) {
    double sum = 0;
    for (float temperature : plate) {
      sum += temperature;
    }
    return sum / plate.length;
  }

  static void print(int step, double mean) {
    System.out.printf(Locale.ROOT, "step %d: mean temperature %.4f%n", step, mean);
  }
}
