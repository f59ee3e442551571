package dev.gpuagent.it.bench;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.service.Http;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * What the metrics add to a launch under the agent. Two JVMs take turns at launching, so that a
 * slow moment of the machine meets both. One is scraped during each of its turns, which take about
 * a second on a machine that does nothing else.
 */
final class ScrapeCost {
  private static final int TURN = 125_000;
  private static final int TURNS = 16;

  private final Bench bench;

  ScrapeCost(Bench bench) {
    this.bench = bench;
  }

  /** One JVM, and the time that its turns took. */
  private static final class Side {
    final Running program;
    final Runnable meanwhile;
    long launches;
    double wallNs;
    double cpuNs;

    Side(Running program, Runnable meanwhile) {
      this.meanwhile = meanwhile;
      this.program = program;
      // Else the first turn would wait for the JVM's start.
      launches = Long.parseLong(program.ask("1"));
    }

    /** Its processor time is of all its threads, also that outside its turns. */
    void turn() {
      long startNs = System.nanoTime();
      CompletableFuture<Void> beside = CompletableFuture.runAsync(meanwhile);
      launches = Long.parseLong(program.ask("" + (launches + TURN)));
      wallNs += System.nanoTime() - startNs;
      beside.join();
      cpuNs =
          ProcessHandle.of(program.pid())
              .orElseThrow()
              .info()
              .totalCpuDuration()
              .orElseThrow()
              .toNanos();
    }
  }

  void run() {
    for (String api : List.of("opencl", "cuda")) {
      Samples wall = new Samples();
      Samples cpu = new Samples();
      Samples own = new Samples();
      for (int i = 0; i < bench.repetitions(); i++) {
        compare(api, wall, cpu, own);
      }
      bench.row("wall time added by scraping, %, " + api, wall);
      bench.row("CPU time added by scraping, from the JVM's start, %, " + api, cpu);
      bench.row("of that, in the exporter's own threads, %, " + api, own);
    }
  }

  private void compare(String api, Samples wall, Samples cpu, Samples own) {
    int port = Http.freePort();
    try (Running one = start(api, "file=plain.pftrace");
        Running other = start(api, "prometheus=" + port)) {
      Side plain = new Side(one, () -> {});
      Side scraped =
          new Side(
              other,
              () -> other.await("a page", () -> Http.get(port, "/metrics").contains("gpuagent_")));

      for (int turn = 1; turn <= TURNS; turn++) {
        (turn % 2 == 0 ? plain : scraped).turn();
        (turn % 2 == 0 ? scraped : plain).turn();
      }

      wall.add(100 * (scraped.wallNs / plain.wallNs - 1));
      cpu.add(100 * (scraped.cpuNs / plain.cpuNs - 1));
      own.add(100 * exporterNs(other) / plain.cpuNs);
    }
  }

  /** Far less noisy than a difference, but without the JIT compiler's and the energy fit's part. */
  private static double exporterNs(Running program) {
    return Arrays.stream(new File("/proc/" + program.pid() + "/task").listFiles())
        .map(File::toPath)
        .filter(task -> read(task, "comm").matches("(?s)gpuagent-metric.*"))
        .mapToDouble(task -> Double.parseDouble(read(task, "schedstat").split(" ")[0]))
        .sum();
  }

  private static String read(Path task, String file) {
    try {
      return Files.readString(task.resolve(file));
    } catch (IOException ended) {
      return "0";
    }
  }

  private Running start(String api, String option) {
    Launch launch = bench.launch(Endurance.class, api).agent("timeline=off", "quiet", option);
    return (api.equals("cuda") ? launch.onStandIn("kernel nothing 0.1 200") : launch).start();
  }
}
