package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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

  private final Bench bench;
  private final Map<String, Samples> figures = new LinkedHashMap<>();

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
  }

  ServiceCost(Bench bench) {
    this.bench = bench;
  }

  /** The JVMs with and without the agent run side by side. */
  void run() throws IOException, InterruptedException {
    for (int i = 0; i < bench.repetitions(); i++) {
      Path openCl = Files.createDirectories(bench.folder().resolve("opencl"));
      Path cuda = Files.createDirectories(bench.folder().resolve("cuda"));
      try (Running openClBare = service(bench.folder(), "opencl").start();
          Running openClAgent = service(openCl, "opencl").agent().start();
          Running cudaBare = service(bench.folder(), "cuda").start();
          Running cudaAgent = service(cuda, "cuda").agent().start()) {
        List<Running> programs = List.of(openClBare, openClAgent, cudaBare, cudaAgent);
        measure("at 1,000 launches a second", programs, SECONDS_BEFORE, SECONDS_BUSY);
        List<Long> launches = programs.stream().map(each -> Long.valueOf(each.ask(""))).toList();
        measure("while the program does nothing", programs, SECONDS_UNTIL_IDLE, SECONDS_IDLE);
        programs.forEach(each -> each.finish().succeeded());
        assertThat(Report.in(openCl).exact().count("add")).isEqualTo(launches.get(1));
        assertThat(Report.in(cuda).exact().count("nothing")).isEqualTo(launches.get(3));
      }
    }
    figures.forEach(bench::row);
  }

  private Launch service(Path folder, String api) {
    Launch launch = new Launch(folder, Service.class, api).on(bench.jdk()).asUser();
    return api.equals("cuda") ? launch.onStandIn("kernel nothing 20 200") : launch;
  }

  private void measure(String when, List<Running> programs, int secondsBefore, int seconds)
      throws IOException, InterruptedException {
    Used[][] used = new Used[2][programs.size()];
    for (int end = 0; end < 2; end++) {
      Thread.sleep(1000L * (end == 0 ? secondsBefore : seconds));
      for (int i = 0; i < programs.size(); i++) {
        used[end][i] = Used.by(programs.get(i));
      }
    }
    for (int bare = 0, ours = 1; ours < programs.size(); bare += 2, ours += 2) {
      String what = when + (bare == 0 ? ", OpenCL" : ", CUDA") + ", % of a core";
      double percent = 100.0 / (used[1][ours].timeNs - used[0][ours].timeNs);
      long addedNs =
          used[1][ours].allNs - used[0][ours].allNs - (used[1][bare].allNs - used[0][bare].allNs);
      Samples.book(
          figures,
          "the agent's threads " + what,
          (used[1][ours].agentNs - used[0][ours].agentNs) * percent);
      Samples.book(figures, "added to the whole process " + what, addedNs * percent);
    }
  }
}
