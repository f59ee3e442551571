package dev.gpuagent.it.longruns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.programs.Awkward;
import dev.gpuagent.it.programs.CudaLoop;
import dev.gpuagent.it.programs.Stepwise;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options maxsize and keep. */
class RotationIT {
  private static final String KERNELS_AND_ARROWS =
      "select count(*), count(flow.id) from gpu_slice g left join flow on slice_in = g.id where g.name = 'add'";

  @TempDir Path folder;

  @Test
  void eachFileOpensAloneAndTogetherTheyHoldEverything() {
    Result run =
        PoclLog.keptBy(new Launch(folder, Awkward.class, "manyLaunches"))
            .agent("maxsize=200k", ClStack.SKIP)
            .run()
            .succeeded();
    List<Path> files = Project.traces(folder);
    assertThat(files).hasSizeGreaterThan(2);
    assertThat(run.err()).contains(" 20000 ", ", " + files.size() + " files");
    long launches = 0;
    for (Path file : files) {
      assertThat(file.toFile().length()).isLessThan((200 + 128) * 1024);
      Report alone = Report.in(folder, file).whole();
      long count = alone.countAt(Awkward.class, "launch");
      assertThat(Perfetto.rows(file, KERNELS_AND_ARROWS)).containsExactly(count + "\t" + count);
      launches += count;
    }
    Report all = Report.in(folder, ".").whole();
    assertThat(all.count("add")).isEqualTo(launches).isEqualTo(20_000);
    assertThat(all.gpuNs("add")).isEqualTo(PoclLog.in(folder).nanoseconds("add"));
    assertThat(all.processes()).isOne();
    assertThat(all.devices()).hasSize(1);
  }

  @Test
  void keepLeavesTheNewestAndTheSummaryStillCoversAll() {
    Result run =
        new Launch(folder, Awkward.class, "manyLaunches")
            .agent("maxsize=64k,keep=2")
            .run()
            .succeeded();
    List<Path> files = Project.traces(folder);
    assertThat(files).hasSize(2).doesNotContain(folder.resolve(Launch.TRACE));
    assertThat(run.err())
        .contains(" 20000 ", ", 2 files", files.get(0).toString(), files.get(1).toString());
    assertThat(Report.in(folder, ".").whole().count("add")).isBetween(1L, 10_000L);
  }

  @Test
  void goesOnAfterItsFolderIsMovedAway() throws Exception {
    Path traces = folder.resolve("traces");
    try (Running program =
        new Launch(folder, Stepwise.class).agent("file=traces/,maxsize=64k").start()) {
      program.awaitOutput("ready\n").ask("1");
      program.await(
          "the trace", () -> Project.traces(folder).stream().anyMatch(RotationIT::hasData));
      Files.move(traces, folder.resolve("archive"));
      program.ask("9999");
      assertThat(program.finish().succeeded().messages()).isEmpty();
    }
    assertThat(Project.traces(traces)).isNotEmpty();
    assertThat(Report.in(folder, ".").whole().count("add")).isEqualTo(10_000);
  }

  @Test
  void aLaterFileOfACudaRunHasItsOwnEnergy() {
    try (Running program =
        new Launch(folder, CudaLoop.class).onStandIn("idle 50").agent("maxsize=48k").start()) {
      program.await("three files", () -> Files.exists(folder.resolve("run.2.pftrace")));
      program.finish().succeeded();
    }
    Report second = Report.in(folder, "run.1.pftrace").whole();
    assertThat(second.at(CudaLoop.class, "launch"))
        .singleElement()
        .satisfies(site -> assertThat(site.energyJ()).isPositive());
    Report all = Report.in(folder, ".").whole();
    double joulesOfEach =
        Project.traces(folder).stream()
            .flatMap(file -> Report.in(folder, file).devices().stream())
            .mapToDouble(device -> device.energyJ() == null ? 0 : device.energyJ())
            .sum();
    assertThat(all.devices().get(0).energyJ()).isGreaterThan(joulesOfEach - 1e-6);
  }

  private static boolean hasData(Path file) {
    return file.toFile().length() > 0;
  }
}
