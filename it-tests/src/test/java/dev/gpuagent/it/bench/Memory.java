package dev.gpuagent.it.bench;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Running;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** What a JVM holds, in MiB: live objects, and resident memory outside the heap. */
record Memory(double heap, double outside) {
  private static final int HEAP_MIB = 512;

  /** The heap is wholly resident from the start, so that it can be taken off the resident size. */
  static Launch measurable(Launch launch) {
    return launch.flags(
        "-Xms" + HEAP_MIB + "m",
        "-Xmx" + HEAP_MIB + "m",
        "-XX:+AlwaysPreTouch",
        "-XX:+StartAttachListener");
  }

  static Memory of(Running program, Bench bench) {
    String histogram =
        new Command(bench.folder(), bench.jdk().tool("jcmd"), program.pid(), "GC.class_histogram")
            .run()
            .succeeded()
            .out();
    String status = Project.read(Path.of("/proc/" + program.pid() + "/status"));
    return new Memory(
        number(histogram, "Total +\\d+ +(\\d+)") / (1 << 20),
        number(status, "RssAnon:\\s+(\\d+)") / (1 << 10) - HEAP_MIB);
  }

  double all() {
    return heap + outside;
  }

  private static double number(String text, String pattern) {
    return Long.parseLong(
        Pattern.compile(pattern).matcher(text).results().findFirst().orElseThrow().group(1));
  }
}
