package dev.gpuagent.it.bench;

import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** The time that the agent adds before a program gets to work. */
record StartUp(Bench bench) {
  /** A JVM starts in tens of milliseconds, so a repetition is the median of several starts. */
  private static final int STARTS = 11;

  void run() throws IOException {
    String emptyAgent = "-javaagent:" + emptyAgent();
    Samples bare = new Samples();
    Samples empty = new Samples();
    Samples ours = new Samples();
    Samples first = new Samples();
    Samples firstWithAgent = new Samples();
    // Fills PoCL's cache of compiled kernels.
    untilFirstLaunch(bench.launch(FirstLaunch.class));
    for (int i = 0; i < bench.repetitions(); i++) {
      bare.add(start(hello()));
      empty.add(start(hello().flags(emptyAgent)));
      ours.add(start(hello().agent()));
      first.add(untilFirstLaunch(bench.launch(FirstLaunch.class)));
      firstWithAgent.add(untilFirstLaunch(bench.launch(FirstLaunch.class).agent()));
    }
    bench.row("bare hello-world JVM, ms", bare);
    bench.row("added to it by an empty agent, ms", empty.minus(bare));
    bench.row(
        "added to it by the agent, against an empty one", ours.minus(bare).over(empty.minus(bare)));
    bench.row(
        "added before the first launch, against the bare hello-world JVM",
        firstWithAgent.minus(first).over(bare));
  }

  private Launch hello() {
    return bench.launch(Hello.class.getName()).first(Project.TEST_CLASSES);
  }

  private Path emptyAgent() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Hello.class.getName());
    Path jar = bench.folder().resolve("empty.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return jar;
  }

  private static double start(Launch launch) {
    return Stream.generate(() -> Bench.milliseconds(launch))
        .limit(STARTS)
        .sorted()
        .toList()
        .get(STARTS / 2);
  }

  private static long untilFirstLaunch(Launch launch) {
    long start = System.currentTimeMillis();
    return Long.parseLong(launch.run().succeeded().out().strip()) - start;
  }
}
