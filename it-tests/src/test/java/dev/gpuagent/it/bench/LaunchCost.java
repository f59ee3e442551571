package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What the agent adds to a launch, in wall time, processor time, garbage and trace. */
final class LaunchCost {
  private static final String DEEP = "stacks 30 deep";
  private static final String TOTALS_ONLY = "`timeline=off`";
  private static final String NO_STACKS = "`stacks=off`";
  private static final List<Integer> THREADS = List.of(8, 200);
  private static final String SCENARIO = "kernel nothing 0.1 200";

  private final Bench bench;

  /** The folder of a build of opencl-intercept-layer, or null. */
  private final Path peer;

  private final Timings timings;

  /** The JVM's warm-up weighs less in these. */
  private final Timings longer;

  LaunchCost(Bench bench, Path peer) {
    this.bench = bench;
    this.peer = peer;
    timings = new Timings(bench, 1);
    longer = new Timings(bench, 5);
  }

  /** The set-ups take turns, so that a slow minute of the machine meets them all. */
  void run() throws IOException {
    String cuptiAlone = "-Dcupti=" + buildCuptiAlone();
    Samples newStack = new Samples();
    for (int i = 0; i < bench.repetitions(); i++) {
      timings.time("bare", openCl(30, 1));
      timings.record(DEEP, openCl(30, 1), "add", "");
      if (peer != null) {
        timings.timePeer(openCl(30, 1), peer);
      }
      timings.record("stacks 100 deep", openCl(100, 1), "add", "");
      timings.record(TOTALS_ONLY, openCl(30, 1), "add", "timeline=off");
      timings.record(NO_STACKS, openCl(30, 1), "add", "stacks=off");
      for (int threads : THREADS) {
        timings.time("bare " + threads, openCl(30, threads));
        timings.record(threads + " threads", openCl(30, threads), "add", "");
      }
      timings.time("bare cuda", cuda());
      timings.time("cupti", cuda().flags(cuptiAlone));
      timings.record("cuda", cuda(), "nothing", "");
      longer.time("bare", openCl(30, 1));
      longer.record(DEEP, openCl(30, 1), "add", "");
      if (peer != null) {
        longer.timePeer(openCl(30, 1), peer);
      }
      newStack.add(newStackUs(newStacks().agent()) - newStackUs(newStacks()));
      assertThat(Report.in(bench.folder()).exact().count("nothing")).isEqualTo(NewStacks.STACKS);
    }
    print();
    bench.row("wall time added to a launch from a new stack, us", newStack);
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
        "added wall time over 5 million launches" + against,
        longer.added(DEEP, "bare", "").over(longer.unit("")));
    bench.row(
        "added CPU time over 5 million launches" + against,
        longer.added(DEEP, "bare", " cpu").over(longer.unit(" cpu")));
    bench.row(
        "added wall time of the whole process" + against,
        timings.added(DEEP, "bare", " process").over(timings.unit(" process")));
    for (int threads : THREADS) {
      bench.row(
          "added wall time with " + threads + " threads, against 1",
          timings.added(threads + " threads", "bare " + threads, "").over(full));
      bench.row(
          "added CPU time, the same",
          timings
              .added(threads + " threads", "bare " + threads, " cpu")
              .over(timings.added(DEEP, "bare", " cpu")));
    }
    for (String figure : List.of("", " cpu")) {
      String time = figure.isEmpty() ? "wall time" : "CPU time";
      bench.row(
          time + " added by the stand-in's CUPTI, us", timings.added("cupti", "bare cuda", figure));
      bench.row(
          "added " + time + " of CUDA beyond that, against OpenCL's",
          timings.added("cuda", "cupti", figure).over(timings.added(DEEP, "bare", figure)));
    }
    bench.row("garbage a launch on all threads, bytes", timings.added(DEEP, "bare", " heap"));
    bench.row("the same, CUDA", timings.added("cuda", "bare cuda", " heap"));
    bench.row("trace bytes a launch, CUDA", timings.get("cuda trace"));
    bench.row("trace bytes a launch", timings.get(DEEP + " trace"));
    bench.row("the same, " + TOTALS_ONLY, timings.get(TOTALS_ONLY + " trace"));
    for (String name :
        List.of(DEEP, "stacks 100 deep", NO_STACKS, "8 threads", "200 threads", "cuda")) {
      bench.row("launches not on the timeline, " + name, timings.get(name + " omitted"));
    }
  }

  private Launch openCl(int depth, int threads) {
    return bench.launch(Launches.class, "opencl", depth, threads);
  }

  private Launch cuda() {
    return bench.launch(Launches.class, "cuda", 30, 1).onStandIn(SCENARIO);
  }

  private Launch newStacks() {
    return bench.launch(NewStacks.class).onStandIn(SCENARIO);
  }

  private static double newStackUs(Launch launch) {
    return launch.run().succeeded().figures().get("ns") / 1000;
  }

  private Path buildCuptiAlone() {
    // Builds the stand-in.
    newStacks().run().succeeded();
    Path library = bench.folder().resolve("libcupti_alone.so");
    new Command(
            bench.folder(),
            "gcc",
            "-O2",
            "-Wall",
            "-Werror",
            "-shared",
            "-fPIC",
            "-isystem",
            Tools.fromConda("cuda-12").resolve("targets/x86_64-linux/include"),
            Project.ROOT.resolve("it-tests/src/test/c/cupti_alone.c"),
            Project.TARGET.resolve("standin/cuda-12/cupti/libcupti.so.12"),
            "-o",
            library)
        .run()
        .succeeded();
    return library;
  }
}
