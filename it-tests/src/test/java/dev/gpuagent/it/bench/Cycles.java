package dev.gpuagent.it.bench;

import com.sun.tools.attach.VirtualMachine;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.CudaLoop;
import dev.gpuagent.it.programs.Stepwise;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * What scripts/benchmark-attach runs: the resident memory of a JVM with the default heap and
 * collector, as it is attached to and stopped again and again. No collection is forced.
 *
 * @param count how many times
 */
public record Cycles(Path folder, Path jar, int count) {
  private static final Pattern HEAP =
      Pattern.compile("\\[0x(\\p{XDigit}+) - 0x(\\p{XDigit}+)] reserved.* for Java Heap");
  private static final Pattern MAPPING =
      Pattern.compile("(?ms)^(\\p{XDigit}+)-.*?^Anonymous: +(\\d+)");
  private static final Pattern MALLOC = Pattern.compile("malloc: (\\d+)KB");

  /** Arguments: a folder, the count, and a jar or "" for the one that was built. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    Cycles cycles =
        new Cycles(
            folder,
            arguments[2].isEmpty() ? Project.JAR : Path.of(arguments[2]),
            Integer.parseInt(arguments[1]));
    System.out.println(
        "| API | stops | heap, MiB | outside it, MiB | against the first | of that, the JVM's malloc |");
    System.out.println("|---|---|---|---|---|---|");
    cycles.run("OpenCL", new Launch(folder, Stepwise.class), program -> program.ask("2000"));
    cycles.run("CUDA", new Launch(folder, CudaLoop.class).onStandIn(), Cycles::awaitLaunches);
  }

  private void run(String api, Launch launch, Consumer<Running> work) throws Exception {
    try (Running program =
        launch
            .flags("-XX:+StartAttachListener", "-XX:NativeMemoryTracking=detail")
            .start()
            .awaitOutput("ready")) {
      work.accept(program);
      VirtualMachine jvm = VirtualMachine.attach("" + program.pid());
      double first = 0;
      for (int i = 1; i <= count; i++) {
        jvm.loadAgent(jar.toString(), "quiet,file=" + Launch.TRACE);
        work.accept(program);
        jvm.loadAgent(jar.toString(), "stop");
        if (i == 1 || i == 10 || i % 25 == 0) {
          Resident now = resident(program);
          first = i == 1 ? now.outside : first;
          System.out.printf(
              "| %s | %d | %.0f | %.0f | %.2f | %.0f |%n",
              api, i, now.heap, now.outside, now.outside / first, now.malloc);
        }
      }
      jvm.detach();
      program.finish().succeeded();
    }
  }

  private static void awaitLaunches(Running program) {
    long before = Long.parseLong(program.ask(""));
    program.await("launches", () -> Long.parseLong(program.ask("")) > before + 20);
  }

  /** In MiB. */
  private record Resident(double heap, double outside, double malloc) {}

  private Resident resident(Running program) {
    String tracked =
        new Command(folder, Jdk.V17.tool("jcmd"), program.pid(), "VM.native_memory", "detail")
            .run()
            .succeeded()
            .out();
    MatchResult heap = HEAP.matcher(tracked).results().findFirst().orElseThrow();
    double[] kib = new double[2];
    MAPPING
        .matcher(Project.read(Path.of("/proc/" + program.pid() + "/smaps")))
        .results()
        .forEach(
            mapping -> {
              long start = address(mapping, 1);
              kib[start >= address(heap, 1) && start < address(heap, 2) ? 0 : 1] +=
                  Double.parseDouble(mapping.group(2));
            });
    String malloc = MALLOC.matcher(tracked).results().findFirst().orElseThrow().group(1);
    return new Resident(kib[0] / 1024, kib[1] / 1024, Double.parseDouble(malloc) / 1024);
  }

  private static long address(MatchResult match, int group) {
    return Long.parseUnsignedLong(match.group(group), 16);
  }
}
