package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.natives.Way;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** What the agent adds to short programs, from their start to their exit. */
record StartUp(Bench bench) {
  /** A JVM starts in tens of milliseconds, so a repetition is the median of several starts. */
  private static final int STARTS = 11;

  private static final List<String> SET_UPS = List.of("bare", "empty", "ours");

  void run() throws IOException {
    String emptyAgent = "-javaagent:" + emptyAgent();
    // Fills PoCL's cache of compiled kernels.
    bench.launch(OneLaunch.class).run().succeeded();
    Map<String, Samples> one = measure(() -> bench.launch(OneLaunch.class), emptyAgent);
    assertThat(Report.in(bench.folder()).exact().count("add")).isOne();
    for (String time : List.of("wall", "CPU")) {
      String what = "a program of one launch, " + time + " time";
      bench.row(what + " under an empty agent, ms", one.get("empty " + time));
      bench.row(what + ", against that", one.get("ours " + time).over(one.get("empty " + time)));
    }
    for (String library : List.of("", "jni")) {
      Map<String, Samples> hello = measure(() -> hello(library), emptyAgent);
      String what = "a JVM with no GPU and " + (library.isEmpty() ? "no" : "a") + " JNI library";
      for (String time : List.of("wall", "CPU")) {
        Samples byEmpty = hello.get("empty " + time).minus(hello.get("bare " + time));
        bench.row(time + " time that an empty agent adds to " + what + ", ms", byEmpty);
        bench.row(
            "what the agent adds, against that",
            hello.get("ours " + time).minus(hello.get("bare " + time)).over(byEmpty));
      }
    }
  }

  /** The set-ups take turns. */
  private Map<String, Samples> measure(Supplier<Launch> program, String emptyAgent) {
    Map<String, Samples> medians = new HashMap<>();
    for (int i = 0; i < bench.repetitions(); i++) {
      Map<String, Samples> starts = new HashMap<>();
      for (int start = 0; start < STARTS * SET_UPS.size(); start++) {
        String setUp = SET_UPS.get(start % SET_UPS.size());
        Launch launch = program.get();
        Map<String, Double> took =
            Bench.timed(
                switch (setUp) {
                  case "empty" -> launch.flags(emptyAgent);
                  case "ours" -> launch.agent();
                  default -> launch;
                });
        Samples.book(starts, setUp + " wall", 1000 * took.get("process"));
        Samples.book(starts, setUp + " CPU", 1000 * took.get("cpu"));
      }
      starts.forEach((name, each) -> Samples.book(medians, name, each.median()));
    }
    return medians;
  }

  private Launch hello(String library) {
    return Way.withLate(bench.launch(Hello.class.getName(), library).first(Project.TEST_CLASSES));
  }

  private Path emptyAgent() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Hello.class.getName());
    Path jar = bench.folder().resolve("empty.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return jar;
  }
}
