package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.service.Http;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the agent takes of one core in a {@link Service}, while that works and while it idles. */
final class ServiceCost {
  // Each measured time holds one energy fit: that of the 45 s that ended 20 s before it.
  private static final int SECONDS_BEFORE = 75;
  private static final int SECONDS_BUSY = 45;
  private static final int SECONDS_UNTIL_IDLE = 45;
  private static final int SECONDS_IDLE = 45;
  private static final int SECONDS_PER_SCRAPE = 15;

  private final Bench bench;
  private final Map<String, Samples> figures = new LinkedHashMap<>();

  private record Pair(String name, Running bare, Running ours) {}

  /** Processor time so far. */
  private record Used(long timeNs, long agentNs, long allNs) {
    static Used by(Running program) throws IOException {
      long agentNs = 0;
      try (Stream<Path> threads = Files.list(Path.of("/proc/" + program.pid() + "/task"))) {
        for (Path thread : threads.toList()) {
          if (Project.read(thread.resolve("comm")).startsWith("gpuagent")) {
            agentNs += Long.parseLong(Project.read(thread.resolve("schedstat")).split(" ")[0]);
          }
        }
      }
      Duration all =
          ProcessHandle.of(program.pid()).orElseThrow().info().totalCpuDuration().orElseThrow();
      return new Used(System.nanoTime(), agentNs, all.toNanos());
    }

    Used since(Used earlier) {
      return new Used(timeNs - earlier.timeNs, agentNs - earlier.agentNs, allNs - earlier.allNs);
    }
  }

  ServiceCost(Bench bench) {
    this.bench = bench;
  }

  /** The JVMs with and without the agent run side by side. */
  void run() throws IOException, InterruptedException {
    for (int i = 0; i < bench.repetitions(); i++) {
      Path openCl = Files.createDirectories(bench.folder().resolve("opencl"));
      Path cuda = Files.createDirectories(bench.folder().resolve("cuda"));
      Path scraped = Files.createDirectories(bench.folder().resolve("scraped"));
      int port = Http.freePort();
      try (Running openClBare = service(bench.folder(), "opencl").start();
          Running openClAgent = service(openCl, "opencl").agent().start();
          Running cudaBare = service(bench.folder(), "cuda").start();
          Running cudaAgent = service(cuda, "cuda").agent().start();
          Running exporting = service(scraped, "cuda").agent("prometheus=" + port).start()) {
        List<Pair> pairs =
            List.of(
                new Pair("OpenCL", openClBare, openClAgent),
                new Pair("CUDA", cudaBare, cudaAgent),
                new Pair("CUDA, scraped", cudaBare, exporting));
        List<Running> programs = List.of(openClBare, openClAgent, cudaBare, cudaAgent, exporting);
        pass(SECONDS_BEFORE, port);
        measure("at 1,000 launches a second", pairs, SECONDS_BUSY, port);
        List<Long> launches = programs.stream().map(each -> Long.valueOf(each.ask(""))).toList();
        pass(SECONDS_UNTIL_IDLE, port);
        measure("while the program does nothing", pairs, SECONDS_IDLE, port);
        programs.forEach(each -> each.finish().succeeded());
        assertThat(Report.in(openCl).exact().count("add")).isEqualTo(launches.get(1));
        assertThat(Report.in(cuda).exact().count("nothing")).isEqualTo(launches.get(3));
        assertThat(Report.in(scraped).exact().count("nothing")).isEqualTo(launches.get(4));
      }
    }
    figures.forEach(bench::row);
  }

  private Launch service(Path folder, String api) {
    Launch launch = new Launch(folder, Service.class, api).on(bench.jdk()).asUser();
    return api.equals("cuda") ? launch.onStandIn("kernel nothing 20 200") : launch;
  }

  private void measure(String when, List<Pair> pairs, int seconds, int port)
      throws IOException, InterruptedException {
    Map<Running, Used> before = usedBy(pairs);
    pass(seconds, port);
    Map<Running, Used> after = usedBy(pairs);
    for (Pair pair : pairs) {
      Used bare = after.get(pair.bare).since(before.get(pair.bare));
      Used ours = after.get(pair.ours).since(before.get(pair.ours));
      String what = when + ", " + pair.name + ", % of a core";
      Samples.book(figures, "the agent's threads " + what, 100.0 * ours.agentNs / ours.timeNs);
      Samples.book(
          figures,
          "added to the whole process " + what,
          100.0 * (ours.allNs - bare.allNs) / ours.timeNs);
    }
  }

  private static Map<Running, Used> usedBy(List<Pair> pairs) throws IOException {
    Map<Running, Used> used = new HashMap<>();
    for (Pair pair : pairs) {
      used.put(pair.bare, Used.by(pair.bare));
      used.put(pair.ours, Used.by(pair.ours));
    }
    return used;
  }

  /** Lets so much time pass, with its scrapes. */
  private static void pass(int seconds, int port) throws InterruptedException {
    for (int i = 0; i < seconds / SECONDS_PER_SCRAPE; i++) {
      Thread.sleep(1000L * SECONDS_PER_SCRAPE);
      assertThat(Http.get(port, "/metrics")).contains("nothing");
    }
  }
}
