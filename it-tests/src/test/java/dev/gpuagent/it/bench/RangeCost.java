package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.ranges.RangeFlood;
import dev.gpuagent.it.ranges.StagesLibrary;
import java.util.List;

/** What a flood of NVTX ranges adds, against the same recording with {@code ranges=off}. */
final class RangeCost {
  private static final int EMPTY_RANGES = 50_000_000;

  private RangeCost() {}

  static void run(Bench bench) {
    measure(bench, "an NVTX range without work", EMPTY_RANGES, EMPTY_RANGES / 1000);
    measure(bench, "an NVTX range around a launch", (int) Launches.ALL, 1);
  }

  private static void measure(Bench bench, String what, int ranges, int launchEvery) {
    Timings timings = new Timings(bench);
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
