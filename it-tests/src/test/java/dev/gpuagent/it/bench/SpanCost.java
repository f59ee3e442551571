package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Report;
import java.util.List;
import java.util.Map;

/** What following OpenTelemetry adds to a launch, and to a request. */
final class SpanCost {
  private static final String OFF = "ranges=nvtx+tests";

  private SpanCost() {}

  static void run(Bench bench) {
    Samples nanoseconds = new Samples();
    Samples bytes = new Samples();
    Samples requests = new Samples();
    Timings timings = new Timings(bench, 1);
    for (int i = 0; i < bench.repetitions(); i++) {
      Map<String, Double> on = launch(bench, "", "empty").run().succeeded().figures();
      Report report = Report.in(bench.folder()).exact();
      assertThat(report.groups().get("range").get(0).count()).isEqualTo(Launches.ALL / 2);
      Map<String, Double> off = launch(bench, OFF, "empty").run().succeeded().figures();
      nanoseconds.add(on.get("inside_ns") - on.get("outside_ns"));
      bytes.add(on.get("inside_bytes") - on.get("outside_bytes"));
      requests.add(on.get("request_ns") - off.get("request_ns"));
      for (String option : i % 2 == 0 ? List.of("", OFF) : List.of(OFF, "")) {
        timings.time(option, launch(bench, option));
      }
    }
    bench.row("added wall time of a launch in a request, ns", nanoseconds);
    bench.row("added garbage, bytes", bytes);
    bench.row(
        "the process's CPU time, against " + OFF,
        timings.get(" cpu").over(timings.get(OFF + " cpu")));
    bench.row("added wall time of a request without work, ns", requests);
  }

  private static Launch launch(Bench bench, String option, Object... arguments) {
    return Framework.SDK_LAUNCHES
        .launch(bench.folder(), arguments)
        .on(bench.jdk())
        .withFullJit()
        .agent(option);
  }
}
