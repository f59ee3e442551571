package dev.gpuagent.it.bench;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import java.util.List;
import java.util.function.Supplier;

/** How much longer the examples take under the agent. */
record Slowdown(Bench bench) {
  void run() {
    compare("ImagePipeline", () -> example("ImagePipeline", 60));
    compare("NBody", () -> example("NBody", 150));
    compare(
        "CudaNBody on the stand-in, kernels of 1 ms",
        () ->
            example("CudaNBody", 500)
                .onStandIn("kernel accelerate 1000 300", "kernel move 1000 200"));
  }

  private void compare(String name, Supplier<Launch> launch) {
    Samples percent = new Samples();
    for (int i = 0; i < bench.repetitions(); i++) {
      percent.add(100 * (nanoseconds(launch.get().agent()) / nanoseconds(launch.get()) - 1));
    }
    bench.row("slowdown of " + name + ", %", percent);
  }

  private Launch example(String name, int size) {
    return bench.launch(Repeated.class, name, size).first(Project.EXAMPLES);
  }

  private static double nanoseconds(Launch launch) {
    List<String> lines = launch.run().succeeded().out().lines().toList();
    return Long.parseLong(lines.get(lines.size() - 1));
  }
}
