package dev.gpuagent.it.natives;

import dev.gpuagent.api.GpuMeter;

/** Launches while the thread that reads the native door stands still. */
public final class HeldUp {
  static final int LAUNCHES = 5000;

  @SuppressWarnings("removal")
  public static void main(String[] arguments) {
    Late.open();
    Thread reader =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("gpuagent-native"))
            .findFirst()
            .orElseThrow();
    reader.suspend();
    for (int i = 0; i < LAUNCHES; i++) {
      Late.launch();
    }
    reader.resume();
    // A meter waits for the reader, so that the read below finds room.
    GpuMeter.forDevice(0).start().stop();
    System.out.println("result " + Late.result());
  }
}
