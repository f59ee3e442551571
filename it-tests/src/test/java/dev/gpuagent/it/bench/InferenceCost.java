package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Truth;

/** How much longer ONNX Runtime takes for a model of 100 kernels of 20 us, on the stand-in. */
record InferenceCost(Bench bench) {
  private static final int KERNELS = 100;
  private static final int RUNS = 3000;

  void run() {
    String natives =
        new Command(bench.folder(), Project.script("get-onnxruntime")).run().succeeded().out();
    runs(natives, 1).onStandIn().run().succeeded();
    String scenario = "kernel " + new Truth(bench.folder()).kernels().get(0) + " 20 300";
    Samples bare = new Samples();
    Samples ours = new Samples();
    for (int i = 0; i < bench.repetitions(); i++) {
      bare.add(runs(natives, RUNS).onStandIn(scenario).run().succeeded().figures().get("ms"));
      ours.add(
          runs(natives, RUNS).onStandIn(scenario).agent().run().succeeded().figures().get("ms"));
      Truth truth = new Truth(bench.folder());
      assertThat(truth.totals("kernel").nanoseconds()).isEqualTo(20_000L * KERNELS * RUNS);
      truth.assertEquals(Report.in(bench.folder()).exact());
    }
    bench.row("a bare run of ONNX Runtime's, ms", bare);
    bench.row("the same with the agent, against that", ours.over(bare));
  }

  private Launch runs(String natives, int runs) {
    return Framework.MODEL_RUNS
        .launch(bench.folder(), KERNELS, runs)
        .on(bench.jdk())
        .asUser()
        .flags("-Donnxruntime.native.path=" + natives.strip());
  }
}
