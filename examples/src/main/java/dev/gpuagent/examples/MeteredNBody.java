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
          try (GpuRange simulating = GpuRange.open("simulate")) {
            for (int step = 0; step < 40; step++) {
              cluster.step();
            }
          }
          System.out.println(Stars.describe(cluster.snapshot()));
        }
        System.out.println("epoch " + epoch + ": " + meter.stop());
      }
    }
  }
}
