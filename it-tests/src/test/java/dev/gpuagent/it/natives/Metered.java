package dev.gpuagent.it.natives;

import dev.gpuagent.api.GpuMeter;

/** Meters launches that only native interception sees, and prints the nanoseconds. */
public final class Metered {
  public static void main(String[] arguments) {
    Late.open();
    GpuMeter meter = GpuMeter.forDevice(0).start();
    for (int i = 0; i < Stage.SECOND; i++) {
      Late.launch();
    }
    System.out.println(meter.stop().gpuTime().orElseThrow().toNanos());
  }
}
