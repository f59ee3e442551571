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

/** The figures of runs of {@link Launches}, by set-up. */
final class Timings {
  private final Bench bench;
  private final int millions;
  private final long launches;
  private final Map<String, Samples> figures = new HashMap<>();

  Timings(Bench bench, int millions) {
    this.bench = bench;
    this.millions = millions;
    launches = millions * Launches.ALL;
  }

  /** Under the agent. It fails if the totals lack a launch. */
  void record(String name, Launch launch, String kernel, String option) throws IOException {
    time(name, launch.agent(option));
    Report report = Report.in(bench.folder()).exact();
    assertThat(report.count(kernel)).as(name).isEqualTo(launches);
    book(name + " omitted", report.omitted());
    bookTrace(
        name, Launch.TRACE, launches - (option.equals("timeline=off") ? 0 : report.omitted()));
  }

  /** Takes the folder of a build of opencl-intercept-layer. */
  void timePeer(Launch launch, Path peer) throws IOException {
    List.of(
            "DevicePerformanceTiming",
            "ChromePerformanceTiming",
            "ChromeCallLogging",
            "ChromeFlowEvents")
        .forEach(control -> launch.environment("CLI_" + control, 1));
    time(
        "peer",
        launch.environment("LD_LIBRARY_PATH", peer).environment("CLI_DumpDir", bench.folder()));
    bookTrace("peer", "clintercept_trace.json", launches);
  }

  void time(String name, Launch launch) {
    Map<String, Double> printed = Bench.timed(launch.flags("-Dmillions=" + millions));
    double microseconds = 1e6 / launches;
    if (printed.containsKey("ns")) {
      book(name, printed.get("ns") / 1000);
      book(name + " heap", printed.get("bytes"));
    }
    book(name + " process", printed.get("process") * microseconds);
    book(name + " cpu", printed.get("cpu") * microseconds);
  }

  Samples get(String figure) {
    return figures.get(figure);
  }

  Samples added(String name, String bare, String figure) {
    return get(name + figure).minus(get(bare + figure));
  }

  /** What the peer adds, or without one a bare launch. */
  Samples unit(String figure) {
    return figures.containsKey("peer") ? added("peer", "bare", figure) : get("bare" + figure);
  }

  String against() {
    return ", against " + (figures.containsKey("peer") ? "the peer" : "a bare launch");
  }

  private void bookTrace(String name, String file, long written) throws IOException {
    Path trace = bench.folder().resolve(file);
    book(name + " trace", Files.size(trace) / (double) written);
    Files.delete(trace);
  }

  private void book(String name, double value) {
    Samples.book(figures, name, value);
  }
}
