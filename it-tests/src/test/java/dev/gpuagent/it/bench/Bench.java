package dev.gpuagent.it.bench;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import java.nio.file.Path;

/** What every part of the benchmark needs: a folder, a JDK, and a table to print. */
record Bench(Path folder, Jdk jdk, int repetitions) {
  Launch launch(Object... words) {
    return new Launch(folder, words).on(jdk);
  }

  void row(String what, Object figure) {
    System.out.println("| " + what + " | " + jdk.name().substring(1) + " | " + figure + " |");
  }

  static double milliseconds(Launch launch) {
    long start = System.nanoTime();
    launch.run().succeeded();
    return (System.nanoTime() - start) / 1e6;
  }
}
