package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.load.ManyKeys;
import java.util.List;

/** How memory and the time of a report grow from one million launches to ten. */
record Growth(Bench bench) {
  void run() {
    Samples[] memory = {new Samples(), new Samples()};
    Samples[] report = {new Samples(), new Samples()};
    for (int i = 0; i < bench.repetitions(); i++) {
      for (int size = 0; size < 2; size++) {
        int launches = size == 0 ? 1_000_000 : 10_000_000;
        memory[size].add(
            memoryAfter(launches, endurance().agent()) - memoryAfter(launches, endurance()));
        report[size].add(
            Bench.milliseconds(
                    bench.launch("-Xmx128m", "-jar", Project.JAR, "report", Launch.TRACE))
                / 1000);
        assertThat(Report.in(bench.folder()).exact().count("add")).isGreaterThanOrEqualTo(launches);
      }
    }
    bench.row("memory added at 10 million launches, MiB", memory[1]);
    bench.row("the same, against 1 million", memory[1].over(memory[0]));
    bench.row("`report` of 10 million launches with `-Xmx128m`, s", report[1]);
    bench.row("the same, against 1 million", report[1].over(report[0]));
  }

  void manyKeys() {
    for (String api : List.of("opencl", "cuda")) {
      for (String keys : List.of("numbered ranges", "named ranges", "stacks", "sizes", "kernels")) {
        if (keys.equals("kernels") && api.equals("opencl")) {
          // PoCL would compile each.
          continue;
        }
        Samples heap = new Samples();
        for (int i = 0; i < bench.repetitions(); i++) {
          heap.add(
              mostHeap(bench.launch(ManyKeys.class, keys, api).agent(), api)
                  - mostHeap(bench.launch(ManyKeys.class, "sizes", api), api));
        }
        bench.row("most live heap added with 200,000 " + keys + ", " + api + ", MiB", heap);
      }
    }
  }

  private static double mostHeap(Launch launch, String api) {
    launch.flags("-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0");
    Result run =
        (api.equals("cuda") ? launch.onStandIn("kernel nothing 2 200") : launch).run().succeeded();
    return Long.parseLong(run.out().strip()) / 0x1p20;
  }

  private Launch endurance() {
    return Memory.measurable(bench.launch(Endurance.class, "opencl"));
  }

  private double memoryAfter(int launches, Launch launch) {
    try (Running program = launch.start()) {
      program.ask("" + launches);
      Memory memory = Memory.of(program, bench);
      program.finish().succeeded();
      return memory.all();
    }
  }
}
