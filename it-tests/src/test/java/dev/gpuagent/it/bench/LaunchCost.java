package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The wall time that the agent adds to a launch. */
final class LaunchCost {
  private final Bench bench;

  /** The folder of a build of opencl-intercept-layer, or null. */
  private final Path peer;

  private final Map<String, Samples> figures = new HashMap<>();

  LaunchCost(Bench bench, Path peer) {
    this.bench = bench;
    this.peer = peer;
  }

  /** The set-ups take turns, so that a slow minute of the machine meets them all. */
  void run() throws IOException {
    for (int i = 0; i < bench.repetitions(); i++) {
      time("bare", openCl(30, 1));
      if (peer != null) {
        time("peer", underPeer(openCl(30, 1)));
        book(
            "peer trace",
            Files.size(bench.folder().resolve("clintercept_trace.json")) / (double) Launches.ALL);
      }
      record("stacks 30 deep", openCl(30, 1), "add", "");
      record("`stacks=off`", openCl(30, 1), "add", "stacks=off");
      record("stacks 10 deep", openCl(10, 1), "add", "");
      record("stacks 100 deep", openCl(100, 1), "add", "");
      time("bare 8", openCl(30, 8));
      record("8 threads", openCl(30, 8), "add", "");
      time("bare cuda", cuda());
      record("cuda", cuda(), "nothing", "");
    }
    print();
  }

  private void print() {
    Samples full = added("stacks 30 deep", "bare");
    bench.row("bare launch, us", figures.get("bare"));
    Samples unit = peer == null ? figures.get("bare") : added("peer", "bare");
    if (peer != null) {
      bench.row("added by the peer, us", unit);
      bench.row("CPU time of all threads added by the peer, us", added("peer cpu", "bare cpu"));
      bench.row("the peer's trace bytes a launch", figures.get("peer trace"));
    }
    bench.row("added by the agent, stacks 30 deep, us", full);
    for (String name :
        List.of("stacks 30 deep", "`stacks=off`", "stacks 10 deep", "stacks 100 deep")) {
      bench.row(
          "added, " + name + ", against " + (peer == null ? "a bare launch" : "the peer"),
          added(name, "bare").over(unit));
    }
    bench.row("added with 8 threads, against 1", added("8 threads", "bare 8").over(full));
    bench.row(
        "added to CUDA on the stand-in, against OpenCL", added("cuda", "bare cuda").over(full));
    bench.row("trace bytes a launch", figures.get("stacks 30 deep trace"));
    for (String name : List.of("stacks 30 deep", "`stacks=off`")) {
      bench.row(
          "CPU time of all threads added, " + name + ", us", added(name + " cpu", "bare cpu"));
      bench.row("bytes allocated a launch, " + name, added(name + " heap", "bare heap"));
    }
  }

  private Launch openCl(int depth, int threads) {
    return bench.launch(Launches.class, "opencl", depth, threads);
  }

  private Launch cuda() {
    return bench.launch(Launches.class, "cuda", 30, 1).onStandIn("kernel nothing 0.1 200");
  }

  private Launch underPeer(Launch launch) {
    List.of(
            "DevicePerformanceTiming",
            "ChromePerformanceTiming",
            "ChromeCallLogging",
            "ChromeFlowEvents")
        .forEach(control -> launch.environment("CLI_" + control, 1));
    return launch.environment("LD_LIBRARY_PATH", peer).environment("CLI_DumpDir", bench.folder());
  }

  private void record(String name, Launch launch, String kernel, String option) throws IOException {
    time(name, launch.agent(option));
    assertThat(Report.in(bench.folder()).whole().count(kernel)).as(name).isEqualTo(Launches.ALL);
    book(name + " trace", Files.size(bench.folder().resolve(Launch.TRACE)) / (double) Launches.ALL);
  }

  private void time(String name, Launch launch) {
    Map<String, Double> printed = launch.run().succeeded().figures();
    book(name, printed.get("ns") / 1000);
    book(name + " heap", printed.get("bytes"));
    book(name + " cpu", printed.get("cpu_ns") / 1000);
  }

  private void book(String name, double value) {
    figures.computeIfAbsent(name, key -> new Samples()).add(value);
  }

  private Samples added(String name, String bare) {
    return figures.get(name).minus(figures.get(bare));
  }
}
