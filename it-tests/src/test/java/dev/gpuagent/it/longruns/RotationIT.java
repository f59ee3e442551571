package dev.gpuagent.it.longruns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.it.energy.ShiftingMix;
import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.programs.Awkward;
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
      Report alone = Report.in(folder, file);
      assertThat(alone.complete()).isFalse();
      assertThat(alone.missing())
          .allMatch(missing -> missing.reason().startsWith("a recording lacks its file"));
      long count = alone.countAt(Awkward.class, "launch");
      assertThat(Perfetto.rows(file, KERNELS_AND_ARROWS))
          .containsExactly((count - alone.omitted()) + "\t" + (count - alone.omitted()));
      launches += count;
    }
    Report all = Report.in(folder, ".").exact();
    assertThat(all.count("add")).isEqualTo(launches).isEqualTo(20_000);
    assertThat(all.gpuNs("add")).isEqualTo(PoclLog.nanosecondsIn(folder, "add"));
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
    Report newest = Report.in(folder, ".");
    assertThat(newest.count("add")).isBetween(1L, 10_000L);
    assertThat(newest.complete()).isFalse();
    assertThat(newest.missing())
        .singleElement()
        .matches(missing -> missing.reason().contains("keep="));
    assertThat(Command.gpuagent(folder, "report", ".").run().messages())
        .singleElement()
        .asString()
        .contains("the figures lack what came before");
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
    assertThat(Report.in(folder, ".").exact().count("add")).isEqualTo(10_000);
  }

  @Test
  void theFilesGiveTheFiguresOfTheRecordingAsOneWhole() {
    new Launch(folder, ShiftingMix.class, 1, 8)
        .onStandIn(ShiftingMix.scenario(1))
        .agent("maxsize=16k")
        .run()
        .succeeded();

    List<Path> files = Project.traces(folder);
    Report all = Report.in(folder, ".").exact();
    Truth truth = new Truth(folder);
    // The agent's own fit, which knows nothing of files, follows the last of them.
    Path last = folder.resolve("run." + (files.size() - 1) + ".pftrace");
    List<String> unrotated =
        Perfetto.rows(
            last,
            "select name, sum(extract_arg(arg_set_id, 'debug.energy_j')) from slice where category = 'energy' group by 1");
    assertThat(files).hasSizeGreaterThan(2);
    assertThat(unrotated).hasSameSizeAs(all.sites());
    for (String row : unrotated) {
      String[] cells = row.split("\t");
      assertThat(all.gpuNs(cells[0])).isEqualTo(truth.nanoseconds(cells[0]));
      assertThat(all.named(cells[0]).get(0).energyJ())
          .isCloseTo(Double.parseDouble(cells[1]), withinPercentage(0.1));
    }
  }

  private static boolean hasData(Path file) {
    return file.toFile().length() > 0;
  }
}
