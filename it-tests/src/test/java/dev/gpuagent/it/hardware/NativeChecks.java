package dev.gpuagent.it.hardware;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.natives.MarkedLines;
import dev.gpuagent.it.natives.Way;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The hardware check's steps for native interception. Their programs use the JDK's FFM API. */
final class NativeChecks {
  private NativeChecks() {}

  static void cuda(Path folder) {
    Result run = Way.CUDA_FFM.launch(folder).flags("-Dgpuagent.cupti.dump=cupti.bin").agent().run();
    System.out.print(run.err());
    Report report = MarkedLines.check(folder, Way.CUDA_FFM, run.succeeded());
    assertThat(report.at(Way.CUDA_FFM.line("upload")))
        .extracting(Report.Site::bytes)
        .containsExactly(4L);
  }

  /** The library path must have a libcudart.so of 12.8 or later. */
  static void runtime(Path folder) {
    Launch launch = Way.CUDA_RUNTIME_FFM.launch(folder, "libcudart.so");
    Result run = launch.flags("-Dgpuagent.cupti.dump=cupti.bin").agent().run();
    System.out.print(run.err());
    MarkedLines.checkRuntime(folder, run.succeeded());
  }

  /** Shows the loader no driver but NVIDIA's. False if that is not set up. */
  static boolean chooseNvidiasOpenCl(Path folder, Launch launch) {
    boolean found =
        Command.gpuagent(folder, "doctor").run().out().matches("(?s).*OpenCL +found +NVIDIA.*");
    if (found) {
      Project.write(folder.resolve("nvidia.icd"), "libnvidia-opencl.so.1\n");
      launch.environment("OCL_ICD_VENDORS", folder + "/");
    } else {
      System.out.println("NVIDIA's OpenCL is not set up, so this says nothing of it");
    }
    return found;
  }

  static void openCl(Path folder) {
    Launch launch = Way.FFM.launch(folder).agent();
    boolean nvidia = chooseNvidiasOpenCl(folder, launch);
    Result run = launch.run();
    System.out.print(run.err());
    Report report = MarkedLines.check(folder, Way.FFM, run.succeeded());
    assertThat(report.devices().get(0).name().startsWith("NVIDIA")).isEqualTo(nvidia);
  }

  /** With the launch-cost step's "CUPTI alone", this gives the callbacks' share. */
  static void cost(Path folder) {
    for (String option : List.of("bare", "stacks=off", "stacks=full")) {
      Launch launch = Way.CUDA_FFM.launch(folder, "time");
      Map<String, Double> cost =
          (option.equals("bare") ? launch : launch.agent(option)).run().succeeded().figures();
      long dropped = option.equals("bare") ? 0 : Report.in(folder).dropped();
      System.out.printf(
          "%-11s %.2f us a launch (90th percentile %.2f), %d dropped%n",
          option, cost.get("median_ns") / 1e3, cost.get("p90_ns") / 1e3, dropped);
    }
    folder.resolve(Launch.TRACE).toFile().delete();
  }
}
