package dev.gpuagent.it.bench;

import dev.gpuagent.it.harness.Jdk;
import java.io.IOException;
import java.nio.file.Path;

/**
 * What scripts/benchmark runs. Arguments: a folder, the JDKs, the parts, the repetitions, and the
 * peer's folder or "".
 */
public final class Benchmark {
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path peer = arguments[4].isEmpty() ? null : Path.of(arguments[4]);
    System.out.println("| what | JDK | median (least to greatest) |\n|---|---|---|");
    for (String part : arguments[2].split(" ")) {
      for (String version : arguments[1].split(" ")) {
        Bench bench =
            new Bench(
                Path.of(arguments[0]), Jdk.valueOf("V" + version), Integer.parseInt(arguments[3]));
        switch (part) {
          case "launch" -> new LaunchCost(bench, peer).run();
          case "native" -> NativeCost.run(bench, peer);
          case "service" -> new ServiceCost(bench).run();
          case "inference" -> new InferenceCost(bench).run();
          case "ranges" -> RangeCost.run(bench);
          case "spans" -> SpanCost.run(bench);
          case "scrape" -> new ScrapeCost(bench).run();
          case "examples" -> new Slowdown(bench).run();
          case "start-up" -> new StartUp(bench).run();
          case "keys" -> new Growth(bench).manyKeys();
          case "growth" -> new Growth(bench).run();
          default -> throw new IllegalArgumentException(part);
        }
      }
    }
  }
}
