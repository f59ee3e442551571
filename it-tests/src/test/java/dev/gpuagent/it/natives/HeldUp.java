package dev.gpuagent.it.natives;

import dev.gpuagent.api.GpuMeter;
import dev.gpuagent.api.GpuRange;

/** Launches while the thread that reads the hooks' messages stands still. */
public final class HeldUp {
  static final int LAUNCHES = 5000;

  @SuppressWarnings("removal")
  public static void main(String[] arguments) {
    Late.open();
    if (arguments.length > 0) {
      // Its first look-ups wait for the reader.
      Late.shutGate();
      Late.openGate();
    }
    catchUp();
    Thread reader =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("gpuagent-native"))
            .findFirst()
            .orElseThrow();
    reader.suspend();
    try (GpuRange range = GpuRange.open("finished")) {
      for (int i = 0; i < LAUNCHES / 50; i++) {
        // @finished
        Late.launchPinned(new int[1], 50);
      }
    }
    if (arguments.length > 0) {
      Late.shutGate();
      for (int i = 0; i < LAUNCHES; i++) {
        // @queued
        Late.launch();
      }
      Late.openGate();
    }
    reader.resume();
    catchUp();
    System.out.println("result " + Late.result());
  }

  /** A meter waits for the reader. */
  private static void catchUp() {
    GpuMeter.forDevice(0).start().stop();
  }
}
