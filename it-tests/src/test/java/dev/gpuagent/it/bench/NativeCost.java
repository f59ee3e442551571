package dev.gpuagent.it.bench;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.natives.Way;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What native interception adds to a launch, and what its detector adds to one through JOCL. */
final class NativeCost {
  private NativeCost() {}

  /** Takes the folder of a build of opencl-intercept-layer, or null. */
  static void run(Bench bench, Path peer) throws IOException {
    Timings timings = new Timings(bench, 1);
    for (int i = 0; i < bench.repetitions(); i++) {
      timings.time("bare", launches(bench, "jni"));
      timings.record("native", launches(bench, "jni"), "add", "");
      if (peer != null) {
        timings.timePeer(launches(bench, "jni"), peer);
      }
      for (String setting : i % 2 == 0 ? List.of("auto", "off") : List.of("off", "auto")) {
        timings.record(setting, launches(bench, "opencl"), "add", "native=" + setting);
      }
    }
    for (String figure : List.of("", " cpu")) {
      String time = figure.isEmpty() ? "wall time" : "CPU time";
      bench.row(
          "added " + time + ", native interception" + timings.against(),
          timings.added("native", "bare", figure).over(timings.unit(figure)));
      bench.row(
          time + " of a JOCL launch, `native=auto` against `off`",
          timings.get("auto" + figure).over(timings.get("off" + figure)));
    }
    bench.row("launches not on the timeline, native interception", timings.get("native omitted"));
  }

  private static Launch launches(Bench bench, String lane) {
    return Way.withLate(bench.launch(Launches.class, lane, 30, 1));
  }
}
