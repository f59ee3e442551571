package dev.gpuagent.examples;

import java.util.Locale;
import java.util.Random;

/** The start and the result of the n-body examples. A star is four floats: x, y, z and mass. */
final class Stars {
  private Stars() {}

  static float[] scattered(int count) {
    Random random = new Random(42);
    float[] stars = new float[4 * count];
    for (int i = 0; i < stars.length; i++) {
      stars[i] = i % 4 == 3 ? 1f / count : (float) random.nextGaussian();
    }
    return stars;
  }

  static String describe(float[] stars) {
    double sum = 0;
    for (int i = 0; i < stars.length; i += 4) {
      sum +=
          Math.sqrt(
              stars[i] * stars[i] + stars[i + 1] * stars[i + 1] + stars[i + 2] * stars[i + 2]);
    }
    return String.format(Locale.ROOT, "mean radius %.4f", sum * 4 / stars.length);
  }
}
