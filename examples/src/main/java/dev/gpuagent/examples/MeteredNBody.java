package dev.gpuagent.examples;

import dev.gpuagent.api.GpuMeter;
import dev.gpuagent.api.GpuRange;

/** {@link NBody} with named ranges and a meter. Without the agent it measures nothing. */
public final class MeteredNBody {
  private MeteredNBody() {}

  @SuppressWarnings("try")
  public static void main(String[] arguments) {
    try (OpenClDevice device = new OpenClDevice("nbody.cl")) {
      NBody cluster = new NBody(device);
      GpuMeter meter = GpuMeter.forDevice(0);
      for (int epoch = 1; epoch <= 3; epoch++) {
        meter.start();
        try (GpuRange whole = GpuRange.open("epoch")) {
          System.out.println(Stars.describe(simulateForASecond(cluster)));
        }
        System.out.println("epoch " + epoch + ": " + meter.stop());
      }
    }
  }

  /** A meter gives no energy for much less, however fast the device is. */
  @SuppressWarnings("try")
  private static float[] simulateForASecond(NBody cluster) {
    long start = System.nanoTime();
    float[] stars;
    do {
      try (GpuRange simulating = GpuRange.open("simulate")) {
        for (int step = 0; step < 40; step++) {
          cluster.step();
        }
      }
      stars = cluster.snapshot();
    } while (System.nanoTime() - start < 1_000_000_000);
    return stars;
  }
}
