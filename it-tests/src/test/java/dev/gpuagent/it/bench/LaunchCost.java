package dev.gpuagent.it.bench;

import dev.gpuagent.it.harness.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What the agent adds to a launch, in wall time, processor time, garbage and trace. */
final class LaunchCost {
  private static final String DEEP = "stacks 30 deep";
  private static final String TOTALS_ONLY = "`timeline=off`";
  private static final String NO_STACKS = "`stacks=off`";

  private final Bench bench;

  /** The folder of a build of opencl-intercept-layer, or null. */
  private final Path peer;

  private final Timings timings;

  LaunchCost(Bench bench, Path peer) {
    this.bench = bench;
    this.peer = peer;
    timings = new Timings(bench);
  }

  /** The set-ups take turns, so that a slow minute of the machine meets them all. */
  void run() throws IOException {
    for (int i = 0; i < bench.repetitions(); i++) {
      timings.time("bare", openCl(30, 1));
      timings.record(DEEP, openCl(30, 1), "add", "");
      if (peer != null) {
        timings.timePeer(openCl(30, 1), peer);
      }
      timings.record("stacks 100 deep", openCl(100, 1), "add", "");
      timings.record(TOTALS_ONLY, openCl(30, 1), "add", "timeline=off");
      timings.record(NO_STACKS, openCl(30, 1), "add", "stacks=off");
      timings.time("bare 8", openCl(30, 8));
      timings.record("8 threads", openCl(30, 8), "add", "");
      timings.time("bare cuda", cuda());
      timings.record("cuda", cuda(), "nothing", "");
    }
    print();
  }

  private void print() {
    Samples full = timings.added(DEEP, "bare", "");
    bench.row("bare launch, us", timings.get("bare"));
    bench.row("wall time added by the agent, us", full);
    bench.row("CPU time added by the agent, us", timings.added(DEEP, "bare", " cpu"));
    if (peer != null) {
      bench.row("wall time added by the peer, us", timings.unit(""));
      bench.row("CPU time added by the peer, us", timings.unit(" cpu"));
      bench.row("the peer's trace bytes a launch", timings.get("peer trace"));
    }
    String against = timings.against();
    for (String name : List.of(DEEP, "stacks 100 deep", TOTALS_ONLY, NO_STACKS)) {
      bench.row(
          "added wall time, " + name + against,
          timings.added(name, "bare", "").over(timings.unit("")));
      bench.row(
          "added CPU time, " + name + against,
          timings.added(name, "bare", " cpu").over(timings.unit(" cpu")));
    }
    bench.row(
        "added wall time of the whole process" + against,
        timings.added(DEEP, "bare", " process").over(timings.unit(" process")));
    bench.row(
        "added wall time with 8 threads, against 1",
        timings.added("8 threads", "bare 8", "").over(full));
    bench.row(
        "added wall time, CUDA on the stand-in, against OpenCL",
        timings.added("cuda", "bare cuda", "").over(full));
    bench.row("garbage a launch, bytes", timings.added(DEEP, "bare", " heap"));
    bench.row("the same, CUDA", timings.added("cuda", "bare cuda", " heap"));
    bench.row("trace bytes a launch", timings.get(DEEP + " trace"));
    bench.row("the same, " + TOTALS_ONLY, timings.get(TOTALS_ONLY + " trace"));
    for (String name : List.of(DEEP, "stacks 100 deep", NO_STACKS, "8 threads", "cuda")) {
      bench.row("launches not on the timeline, " + name, timings.get(name + " omitted"));
    }
  }

  private Launch openCl(int depth, int threads) {
    return bench.launch(Launches.class, "opencl", depth, threads);
  }

  private Launch cuda() {
    return bench.launch(Launches.class, "cuda", 30, 1).onStandIn("kernel nothing 0.1 200");
  }
}
