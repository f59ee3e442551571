package dev.gpuagent.it.hardware;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.findings.ShapeChecks;
import dev.gpuagent.it.frameworks.Framework;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Steps;
import dev.gpuagent.it.programs.CudaLoop;
import dev.gpuagent.it.programs.CudaTour;
import dev.gpuagent.it.programs.PinnedArrays;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The bundle's one command. Arguments: a folder for the results, then more CUPTIs to try. */
public final class HardwareCheck {

  private final double energySeconds =
      Double.parseDouble(System.getenv().getOrDefault("ENERGY_SECONDS", "6"));
  private String cupti;

  private HardwareCheck() {}

  public static void main(String[] arguments) throws IOException {
    HardwareCheck check = new HardwareCheck();
    Steps steps = new Steps(Path.of(arguments[0]).toAbsolutePath());
    steps.always("doctor", check::doctor);
    steps.step("tour", folder -> tour(new Launch(folder, CudaTour.class), folder, ""));
    for (int i = 1; i < arguments.length; i++) {
      String option = "cupti=" + arguments[i];
      steps.step(
          "tour-" + Path.of(arguments[i]).getFileName(),
          folder -> tour(new Launch(folder, CudaTour.class), folder, option));
    }
    steps.step(
        "tour-jcuda-11.8",
        folder -> tour(withJcuda11(new Launch(folder, CudaTour.class)), folder, ""));
    steps.step("tour-last-device", HardwareCheck::lastDevice);
    steps.step(
        "tour-events",
        folder ->
            TourChecks.withEvents(
                new Launch(folder, CudaTour.class).agent(TourChecks.HOOK, "cupti=off").run(),
                Report.in(folder)));
    steps.step("library", HardwareCheck::library);
    steps.step("durations", HardwareCheck::durations);
    for (String way : List.of("jcuda", "events", "native")) {
      steps.step("occupancy-" + way, folder -> ShapeChecks.check(folder, way, launch -> launch));
    }
    steps.step("pinned-arrays", HardwareCheck::pinnedArrays);
    MemorySteps.run(steps);
    steps.step("attach", HardwareCheck::attach);
    steps.step("opencl", HardwareCheck::openCl);
    steps.step("native-cuda", NativeChecks::cuda);
    steps.step("native-opencl", NativeChecks::openCl);
    steps.step("runtime", NativeChecks::runtime);
    steps.step("nvtx", FrameworkChecks::nvtx);
    steps.step("worker", FrameworkChecks::worker);
    for (boolean attached : List.of(false, true)) {
      String when = attached ? "-attached" : "";
      steps.step(
          "onnxruntime" + when,
          folder -> FrameworkChecks.inference(folder, Framework.ONNX_RUNTIME, attached));
      steps.step(
          "djl" + when, folder -> FrameworkChecks.inference(folder, Framework.DJL, attached));
      steps.step("cudf" + when, folder -> FrameworkChecks.cudf(folder, attached));
    }
    steps.step("cudf-memory", FrameworkChecks::cudfMemory);
    steps.step("native-cost", NativeChecks::cost);
    steps.step("launch-cost", HardwareCheck::launchCost);
    steps.step("energy", check::energy);
    steps.step("probe", check::probe);
    steps.exit();
  }

  private void doctor(Path folder) {
    String out = Command.gpuagent(folder, "doctor").run().succeeded().out();
    System.out.print(out);
    Matcher found = Pattern.compile("CUPTI +found +(.*), API").matcher(out);
    assertThat(found.find()).as("CUPTI works").isTrue();
    cupti = found.group(1);
  }

  private static void tour(Launch launch, Path folder, String option) {
    Result run =
        launch.flags("-Dgpuagent.cupti.dump=cupti.bin").agent(TourChecks.HOOK, option).run();
    Project.write(folder.resolve("output.txt"), run.out() + run.err());
    TourChecks.withCupti(run, Report.in(folder));
  }

  private static void lastDevice(Path folder) {
    long devices =
        Command.gpuagent(folder, "doctor")
            .run()
            .out()
            .lines()
            .filter(line -> line.matches("CUDA +found.*"))
            .count();
    String visible =
        System.getenv().getOrDefault("CUDA_VISIBLE_DEVICES", Long.toString(devices - 1));
    System.out.println(
        devices > 1
            ? "the last of " + devices + " devices, as ordinal 0"
            : "only one device: its number cannot be confused");
    tour(
        new Launch(folder, CudaTour.class)
            .environment("CUDA_VISIBLE_DEVICES", visible.replaceAll(".*,", "")),
        folder,
        "");
  }

  private static void library(Path folder) {
    Result run = withJcuda11(new Launch(folder, Workloads.class, "library")).agent().run();
    if (run.err().contains("UnsatisfiedLinkError")) {
      System.out.println("skipped: there is no libcurand.so.10");
      return;
    }
    run.succeeded();
    Report report = Report.in(folder).whole();
    report.sites().forEach(site -> System.out.printf("%d x %.70s%n", site.count(), site.name()));
    assertThat(report.at(Workloads.class, "library"))
        .anyMatch(site -> site.count() == 10)
        .hasSameSizeAs(report.sites());
  }

  private static void durations(Path folder) {
    for (long asked : Workloads.SPINS_NS) {
      double events =
          figures(new Launch(folder, Workloads.class, "spin", asked).agent()).get("events_ns");
      double recorded = Report.in(folder).whole().at(Workloads.class, "spin").get(0).gpuNs() / 50.0;
      System.out.printf(
          "spins %d us: recorded %.1f us, CUDA events %.1f us%n",
          asked / 1000, recorded / 1e3, events / 1e3);
      assertThat(recorded)
          .isCloseTo(asked, within(5000.0 + asked / 100))
          .isCloseTo(events, within(10_000.0 + asked / 100));
    }
  }

  private static void pinnedArrays(Path folder) {
    new Launch(folder, PinnedArrays.class).flags("-Xmx128m").agent().run().succeeded();
    assertThat(Report.in(folder).whole().count("spin")).isEqualTo(PinnedArrays.ROUNDS);
  }

  private static void attach(Path folder) {
    try (Running loop = new Launch(folder, CudaLoop.class).start().awaitOutput("ready")) {
      for (String option : List.of("", "", "cupti=off")) {
        Command.gpuagent(folder, "attach", loop.pid(), "-d", "2s", "-f", Launch.TRACE, "-o", option)
            .run()
            .succeeded();
        Report report = Report.in(folder);
        Report.Site site = report.at(CudaLoop.class, "launch").get(0);
        System.out.printf(
            "%d launches of 2000 us, median %.1f us, timed by %s%n",
            site.count(), site.medianNs() / 1e3, site.timing());
        assertThat(site.medianNs()).isCloseTo(2_000_000, withinPercentage(3));
        assertThat(folder.resolve(Launch.TRACE).toFile().delete()).isTrue();
      }
      loop.finish().succeeded();
    }
  }

  private static void openCl(Path folder) {
    Launch launch = Launch.example(folder, "ImagePipeline", 1000).agent();
    if (!NativeChecks.chooseNvidiasOpenCl(folder, launch)) {
      return;
    }
    System.out.print(launch.run().succeeded().err());
    Report report = Report.in(folder).exact();
    assertThat(report.count("blur")).isEqualTo(2000);
    assertThat(report.devices().get(0).energyJ()).isPositive();
  }

  private static void launchCost(Path folder) {
    Map<String, Launch> setUps = new LinkedHashMap<>();
    setUps.put("bare", new Launch(folder, Workloads.class, "cost", "seen"));
    setUps.put(
        "CUPTI alone", new Launch(folder, Workloads.class, "cost", "unseen").agent("energy=off"));
    for (String option : List.of("stacks=off", "", "energy=off", "cupti=off")) {
      setUps.put(
          "agent " + option, new Launch(folder, Workloads.class, "cost", "seen").agent(option));
    }
    setUps.forEach(
        (name, launch) -> {
          Map<String, Double> cost = figures(launch);
          long dropped = name.equals("bare") ? 0 : Report.in(folder).dropped();
          System.out.printf(
              "%-17s %.2f us a launch (90th percentile %.2f), %d dropped%n",
              name, cost.get("median_ns") / 1e3, cost.get("p90_ns") / 1e3, dropped);
        });
    folder.resolve(Launch.TRACE).toFile().delete();
  }

  private void energy(Path folder) throws IOException {
    Map<String, Double> alone =
        figures(
            new Launch(folder, Workloads.class, "alone", energySeconds)
                .agent("file=alone.pftrace"));
    Project.write(folder.resolve("alone-watts.txt"), alone + "\n");
    figures(
        new Launch(folder, Workloads.class, "mixed", 6 * energySeconds)
            .flags("-Dgpuagent.cupti.dump=cupti.bin")
            .agent());
    long[] delays = RawRecords.launchDelays(folder.resolve("cupti.bin"));
    System.out.printf(
        "least launch-to-start time on CUPTI's clock: %d ns; %d ns in the first tenth, %d ns in the"
            + " last%n",
        Arrays.stream(delays).min().orElseThrow(),
        Arrays.stream(delays, 0, delays.length / 10).min().orElseThrow(),
        Arrays.stream(delays, delays.length * 9 / 10, delays.length).min().orElseThrow());
    Report report = Report.in(folder).exact();
    System.out.println(report.devices().get(0));
    Map<String, Double> mixed = new TreeMap<>();
    alone.forEach(
        (kernel, watts) -> {
          Report.Site site = report.named(kernel).get(0);
          mixed.put(kernel, site.energyJ() * 1e9 / site.gpuNs());
          System.out.printf(
              "%s: %.1f W alone, %.1f +- %.1f W in the mix%n",
              kernel, watts, mixed.get(kernel), site.energyErrorJ() * 1e9 / site.gpuNs());
        });
    alone.forEach(
        (kernel, watts) -> assertThat(mixed.get(kernel)).isCloseTo(watts, withinPercentage(10)));
  }

  private void probe(Path folder) {
    Path ptx = Project.TEST_CLASSES.resolve("dev/gpuagent/it/programs/kernels.ptx");
    System.out.print(
        new Command(folder, Project.TARGET.resolve("probe"), cupti, ptx).run().succeeded().out());
  }

  private static Launch withJcuda11(Launch launch) {
    return launch.first(
        Stream.of("jcuda", "jcurand")
            .flatMap(name -> Stream.of(name + ":11.8.0", name + "-natives:11.8.0:linux-x86_64"))
            .map(name -> Project.artifact("org.jcuda:" + name))
            .toArray(Path[]::new));
  }

  private static Map<String, Double> figures(Launch launch) {
    return launch.run().succeeded().figures();
  }
}
