package dev.gpuagent.it.findings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds our occupancy against NVIDIA's cuda_occupancy.h, and reads it from a real card's trace. */
class OccupancyIT {
  @TempDir Path folder;

  @Test
  void agreesWithNvidiasCalculatorOnEveryArchitecture() {
    Path headers = Tools.fromConda("cuda-13").resolve("targets/x86_64-linux/include");
    Path source = Project.ROOT.resolve("it-tests/src/test/c/occupancy.cpp");
    new Command(
            folder,
            "g++",
            "-std=c++17",
            "-O1",
            "-Wall",
            "-Werror",
            "-isystem",
            headers,
            "-isystem",
            headers.resolve("cccl"),
            source,
            "-o",
            "theirs")
        .run()
        .succeeded();
    String answers = new Command(folder, folder.resolve("theirs")).run().succeeded().out();
    List<String> theirs = answers.lines().toList();

    List<String> ours =
        new Launch(
                folder,
                Project.ROOT.resolve("it-tests/src/test/resources/occupancy/Ours.java"),
                Project.write(folder.resolve("kernels.txt"), answers))
            .first(Project.ROOT.resolve("model/target/classes"))
            .run()
            .succeeded()
            .out()
            .lines()
            .toList();

    assertThat(theirs).hasSizeGreaterThan(40_000).hasSameSizeAs(ours);
    assertThat(theirs.stream().map(line -> line.split(" ")[0]).distinct()).hasSize(25);
    assertThat(theirs.stream().map(line -> line.split(" ")[7]).distinct())
        .containsExactlyInAnyOrder("null", "block-size", "blocks", "registers", "shared-memory");
    assertThat(
            IntStream.range(0, theirs.size())
                .filter(i -> !theirs.get(i).equals(ours.get(i)))
                .limit(20)
                .mapToObj(i -> theirs.get(i) + " but we say " + ours.get(i)))
        .isEmpty();
  }

  /** It has 132 multiprocessors of 64 warps and 32 blocks each. */
  @Test
  void aTraceFromAnH200HasOccupanciesThoughItsReleaseKnewNone() {
    Path trace = Project.TEST_CLASSES.resolve("dev/gpuagent/it/hardware/h200-tour.pftrace");

    assertThat(Report.in(folder, trace).sites())
        .filteredOn(site -> site.kind().equals("kernel"))
        .map(Report.Site::launch)
        .map(
            each ->
                tuple(
                    each.block(),
                    each.occupancy(),
                    each.limiter(),
                    each.waves(),
                    each.localBytes()))
        .containsOnly(
            tuple(List.of(8L, 4L, 2L), 1.0, null, 24.0 / (32 * 132), null),
            tuple(List.of(1L, 1L, 1L), 0.5, "blocks", 1.0 / (32 * 132), null),
            tuple(List.of(32L, 1L, 1L), 0.5, "blocks", 1.0 / (32 * 132), null));
  }
}
