package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.ranges.RangeFlood;
import dev.gpuagent.it.ranges.StagesLibrary;
import dev.gpuagent.it.ranges.WaitingProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a flood of NVTX ranges adds to a recording, and the search for a waiting line. */
final class RangeCost {
  private static final int EMPTY_RANGES = 50_000_000;

  private RangeCost() {}

  static void run(Bench bench) {
    measure(bench, "an NVTX range without work", EMPTY_RANGES, EMPTY_RANGES / 1000);
    measure(bench, "an NVTX range around a launch", (int) Launches.ALL, 1);
    measureWaiting(bench, "", "cost");
    measureWaiting(
        bench, ", beside " + WaitingProgram.BLOCKED + " threads in JNA", "blocked", "cost");
  }

  private static void measureWaiting(Bench bench, String company, Object... steps) {
    Object[] words = Stream.concat(Stream.of(WaitingProgram.class), Stream.of(steps)).toArray();
    Map<String, List<Double>> ratios = new TreeMap<>();
    for (int i = 0; i < bench.repetitions(); i++) {
      List<Map<String, Double>> runs =
          Stream.of("stacks=off", "")
              .map(
                  option ->
                      StagesLibrary.launch(bench.folder(), words)
                          .on(bench.jdk())
                          .withFullJit()
                          .onStandIn("kernel nothing 0 100")
                          .agent(option)
                          .run()
                          .succeeded()
                          .figures())
              .toList();
      runs.get(1)
          .forEach(
              (figure, ns) ->
                  ratios
                      .computeIfAbsent(figure.replace("_ns", ""), unused -> new ArrayList<>())
                      .add(ns / runs.get(0).get(figure)));
    }
    ratios.forEach(
        (what, values) ->
            bench.row(
                "wall time of a worker's " + what + company + ", against stacks=off",
                new Samples(values)));
  }

  private static void measure(Bench bench, String what, int ranges, int launchEvery) {
    Timings timings = new Timings(bench, 1);
    for (int i = 0; i < bench.repetitions(); i++) {
      for (String setting : i % 2 == 0 ? List.of("nvtx", "off") : List.of("off", "nvtx")) {
        Launch launch = StagesLibrary.launch(bench.folder(), RangeFlood.class, ranges, launchEvery);
        timings.time(
            setting,
            launch.on(bench.jdk()).onStandIn("kernel nothing 0 100").agent("ranges=" + setting));
        assertThat(Report.in(bench.folder()).count("nothing")).isEqualTo(ranges / launchEvery);
      }
    }
    for (String figure : List.of(" process", " cpu")) {
      String time = figure.equals(" cpu") ? "CPU time" : "wall time";
      // Timings are in microseconds for each of Launches.ALL.
      bench.row(
          "added " + time + " of " + what + ", ns",
          timings.added("nvtx", "off", figure).times(1000.0 * Launches.ALL / ranges));
      if (launchEvery == 1) {
        bench.row(
            time + " with a range around each launch, against none",
            timings.get("nvtx" + figure).over(timings.get("off" + figure)));
      }
    }
  }
}
