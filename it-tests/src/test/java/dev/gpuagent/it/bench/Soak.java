package dev.gpuagent.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.Jdk;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.longruns.FolderSize;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Launches 20 million times into a small disk=, and fails if memory grew or the files passed it.
 * Arguments: a folder, and opencl or cuda.
 */
public final class Soak {
  private static final int STEP = 2_000_000;
  private static final int STEPS = 10;
  private static final int DISK_MIB = 64;
  private static final double TOLERANCE_MIB = 8;

  public static void main(String[] arguments) {
    Bench bench = new Bench(Path.of(arguments[0]), Jdk.V17, 1);
    boolean cuda = arguments[1].equals("cuda");
    Launch launch =
        Memory.measurable(bench.launch(Endurance.class, arguments[1]))
            .agent("file=traces/", "disk=" + DISK_MIB + "m", "quiet");
    List<Memory> readings = new ArrayList<>();
    long launches = 0;
    System.out.println("| launches | heap, MiB | outside the heap, MiB |\n|---|---|---|");
    FolderSize size = new FolderSize(bench.folder().resolve("traces"));
    try (size;
        Running program = (cuda ? launch.onStandIn("kernel nothing 5 200") : launch).start()) {
      for (int step = 1; step <= STEPS; step++) {
        launches = Long.parseLong(program.ask("" + step * STEP));
        Memory memory = Memory.of(program, bench);
        readings.add(memory);
        System.out.printf("| %,d | %.1f | %.1f |%n", launches, memory.heap(), memory.outside());
      }
      program.finish().succeeded();
    }
    Report report = Report.in(bench.folder(), ".");
    long recorded = report.count(cuda ? "nothing" : "add");
    System.out.printf(
        "%n%,d recorded in %d files, %,d dropped%n",
        recorded, Project.traces(bench.folder()).size(), report.dropped());
    System.out.printf(
        "The files took at most %.1f of %d MiB%n", size.peakBytes() / 0x1p20, DISK_MIB);
    assertThat(size.peakBytes()).isLessThanOrEqualTo((long) DISK_MIB << 20);
    assertThat(recorded + report.dropped()).isGreaterThanOrEqualTo(launches);
    assertThat(least(readings.subList(STEPS - 3, STEPS)) - least(readings.subList(1, 4)))
        .as("growth in MiB")
        .isLessThan(TOLERANCE_MIB);
  }

  /** A reading may include calls that wait for the agent, so the least of a few is compared. */
  static double least(List<Memory> readings) {
    return readings.stream().mapToDouble(Memory::all).min().orElseThrow();
  }
}
