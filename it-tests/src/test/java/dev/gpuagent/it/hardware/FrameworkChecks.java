package dev.gpuagent.it.hardware;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.frameworks.CudfChecks;
import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.frameworks.InferenceChecks;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.natives.Attached;
import dev.gpuagent.it.ranges.NvtxChecks;
import dev.gpuagent.it.ranges.NvtxProgram;
import dev.gpuagent.it.ranges.StagesLibrary;
import dev.gpuagent.it.ranges.WaitingChecks;
import dev.gpuagent.it.ranges.WaitingProgram;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The hardware check's steps for frameworks. The bundle has no room for their own libraries. */
final class FrameworkChecks {
  private static final int JOBS = 20;

  private FrameworkChecks() {}

  static void nvtx(Path folder) {
    StagesLibrary.launch(folder, NvtxProgram.class, "register", "tour").agent().run().succeeded();
    NvtxChecks.tour(Report.in(folder));
  }

  static void worker(Path folder) {
    StagesLibrary.launch(folder, WaitingProgram.class, "alternate").agent().run().succeeded();
    WaitingChecks.alternate(Report.in(folder));
    for (String option : List.of("bare", "stacks=off", "stacks=full")) {
      Launch launch = StagesLibrary.launch(folder, WaitingProgram.class, "cost").withFullJit();
      Map<String, Double> cost =
          (option.equals("bare") ? launch : launch.agent(option, "timeline=off"))
              .run()
              .succeeded()
              .figures();
      System.out.printf(
          "%-11s %.2f us a launch, and %.2f us for a call with one%n",
          option, cost.get("launch_ns") / 1e3, cost.get("call_ns") / 1e3);
    }
  }

  static void inference(Path folder, Framework framework, boolean attached) {
    String natives = folderIn("ONNXRUNTIME_LIBRARIES");
    if (natives != null) {
      Launch launch = InferenceChecks.launch(framework, folder, natives);
      Result run = record(folder, launch, attached);
      InferenceChecks.check(framework, folder, run);
      System.out.println(run.out().lines().reduce((first, last) -> last).orElseThrow());
    }
  }

  static void cudf(Path folder, boolean attached) {
    String natives = folderIn("CUDF_LIBRARIES");
    if (natives == null) {
      return;
    }
    Launch launch =
        Framework.CUDF
            .launch(folder, JOBS)
            .flags(
                "-Dai.rapids.cudf.lib-native-dir=" + natives, "-Dai.rapids.cudf.nvtx.enabled=true");
    assertThat(record(folder, launch, attached).out()).endsWith("result 999000000\n");
    Report report = Report.in(folder).exact();
    Map<String, Long> ranges = NvtxChecks.launchesByRange(report);
    ranges.forEach((range, count) -> System.out.println(count + " operations in " + range));
    long operations = 0;
    for (String mark : List.of("upload", "add", "sort", "sum")) {
      List<Report.Site> rows = report.at(Framework.CUDF.line(mark));
      assertThat(rows).as(mark).isNotEmpty().allMatch(row -> row.count() % JOBS == 0);
      operations += rows.stream().mapToLong(Report.Site::count).sum();
    }
    assertThat(report.sites()).allMatch(row -> row.site().contains("WithCudf"));
    assertThat(ranges.get(attached ? "job" : "Java:job")).isGreaterThanOrEqualTo(operations);
    assertThat(attached || ranges.containsKey("Java:job/libcudf:binary_operation")).isTrue();
  }

  static void cudfMemory(Path folder) {
    String natives = folderIn("CUDF_LIBRARIES");
    for (boolean hasPool : natives == null ? List.<Boolean>of() : List.of(false, true)) {
      CudfChecks.launch(folder, hasPool, natives).run().succeeded();
      CudfChecks.check(Report.in(folder).exact(), hasPool);
    }
  }

  private static Result record(Path folder, Launch launch, boolean attached) {
    Result run = Attached.record(folder, launch.flags("-Dgpuagent.cupti.dump=cupti.bin"), attached);
    Project.write(folder.resolve("output.txt"), run.out() + run.err());
    return run;
  }

  private static String folderIn(String variable) {
    if (System.getenv(variable) == null) {
      System.out.println("skipped: " + variable + " is not set");
    }
    return System.getenv(variable);
  }
}
