package dev.gpuagent.it.bench;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** What every part of the benchmark needs: a folder, a JDK, and a table to print. */
record Bench(Path folder, Jdk jdk, int repetitions) {
  Launch launch(Object... words) {
    return new Launch(folder, words).on(jdk).asUser();
  }

  void row(String what, Object figure) {
    System.out.println("| " + what + " | " + jdk.name().substring(1) + " | " + figure + " |");
  }

  /** What the program prints, with the seconds that all of its process took, and its "cpu". */
  static Map<String, Double> timed(Launch launch) {
    String time = "TIMEFORMAT=$'process %R\\nuser %U\\nsystem %S'; { time \"$@\" 2>&3; } 3>&2 2>&1";
    Map<String, Double> figures = new HashMap<>();
    for (String line :
        launch.through("bash", "-c", time, "bash").run().succeeded().out().split("\n")) {
      if (line.matches("[a-z]+ [-+.E0-9]+")) {
        figures.put(line.split(" ")[0], Double.valueOf(line.split(" ")[1]));
      }
    }
    figures.put("cpu", figures.get("user") + figures.get("system"));
    return figures;
  }

  static double milliseconds(Launch launch) {
    long start = System.nanoTime();
    launch.run().succeeded();
    return (System.nanoTime() - start) / 1e6;
  }
}
