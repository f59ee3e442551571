package dev.gpuagent.it.longruns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.gpuagent.it.energy.ShiftingMix;
import dev.gpuagent.it.harness.ClStack;
import dev.gpuagent.it.harness.Command;
import dev.gpuagent.it.harness.Launch;
import dev.gpuagent.it.harness.Mounts;
import dev.gpuagent.it.harness.Perfetto;
import dev.gpuagent.it.harness.PoclLog;
import dev.gpuagent.it.harness.Project;
import dev.gpuagent.it.harness.Report;
import dev.gpuagent.it.harness.Result;
import dev.gpuagent.it.harness.Running;
import dev.gpuagent.it.harness.Truth;
import dev.gpuagent.it.programs.Stepwise;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The option disk, and the end of the disk. */
class DiskIT {
  private static final long MIB = 1 << 20;
  private static final String NEARLY_FULL = "the disk is nearly full";

  @TempDir Path folder;

  @Test
  void aLongRunStaysUnderItsLimitWithTheDriversOwnTotals() {
    Path traces = folder.resolve("traces");
    Launch launch =
        PoclLog.keptBy(new Launch(folder, Stepwise.class))
            .agent("file=traces/run.pftrace,DISK=1M,verbose", ClStack.SKIP);
    long launches = 0;
    try (FolderSize size = new FolderSize(traces);
        Running program = launch.start()) {
      launchUntilFolded(program, 2);
      long before = Report.in(folder, traces).count("add");
      launches = launchUntilFolded(program, 5);
      assertThat(program.finish().succeeded().err())
          .contains(" " + launches + " ", "its oldest timeline is gone");
      assertThat(before).isBetween(1L, launches);
      assertThat(size.peakBytes()).isBetween(MIB / 2, MIB);
    }

    Report report = Report.in(folder, traces).exact();
    assertThat(report.countAt(Stepwise.class, "launch")).isEqualTo(launches);
    assertThat(report.gpuNs("add")).isEqualTo(PoclLog.nanosecondsIn(folder, "add"));
    assertThat(report.omitted()).isBetween(launches / 2, launches);
    Report.Span gone = report.noTimeline().get(0);
    String half = gone.toNs() / 2_000_000 + "ms";
    assertThat(
            Report.in(folder, traces, "--to", half).count("add")
                + Report.in(folder, traces, "--from", half).count("add"))
        .isCloseTo(launches, within(2L));
    assertThat(report.estimated()).isFalse();
    assertThat(Report.in(folder, traces, "--from", half).estimated()).isTrue();
    assertThat(Command.gpuagent(folder, "report", traces, "--to", half).run().out())
        .contains("These figures are estimates");

    Result text = Command.gpuagent(folder, "report", traces).run().succeeded();
    assertThat(text.messages()).isEmpty();
    assertThat(text.out()).contains("No timeline from 0 ns to ");
    Command.gpuagent(folder, "report", traces, "-o", "report.html").run().succeeded();
    assertThat(Project.read(folder.resolve("report.html"))).contains("No timeline from 0 ns to ");

    Command.gpuagent(folder, "merge", "-o", Launch.TRACE, traces).run().succeeded();
    assertThat(Report.in(folder).sites()).isEqualTo(report.sites());
    assertThat(Report.in(folder).noTimeline()).containsExactly(gone);
    Command.gpuagent(folder, "diff", traces, Launch.TRACE).run().succeeded();
    String counted =
        "select (select count(*) from gpu_slice where name = 'add') + sum(extract_arg(arg_set_id, 'debug.count'))"
            + " from slice where category = 'totals' and name = 'add'";
    assertThat(Perfetto.rows(folder.resolve(Launch.TRACE), counted)).containsExactly("" + launches);
    assertThat(Perfetto.rows(traces.resolve(Launch.TRACE), counted))
        .containsExactly("" + Report.in(traces).count("add"));
  }

  @Test
  void joulesOutlastTheirReadings() {
    Path traces = folder.resolve("traces");
    Launch launch =
        new Launch(folder, ShiftingMix.class, 26, 15).onStandIn(ShiftingMix.scenario(26));
    try (FolderSize size = new FolderSize(traces)) {
      launch.agent("file=traces/run.pftrace,disk=1m").run().succeeded();
      assertThat(size.peakBytes()).isLessThanOrEqualTo(MIB);
    }
    Report report = Report.in(folder, traces).exact();
    assumeThat(report.noTimeline()).as("the machine was fast enough to fill the disk").isNotEmpty();

    Truth truth = new Truth(folder);
    Report.Device gpu = report.devices().get(0);
    // The agent's own fit, which knows nothing of files, follows the last of them.
    Path last =
        Project.traces(traces).stream()
            .max(
                Comparator.comparingLong(
                    file ->
                        Long.parseLong("0" + file.getFileName().toString().replaceAll("\\D", ""))))
            .orElseThrow();
    double unfolded =
        Double.parseDouble(
            Perfetto.rows(
                    last,
                    "select sum(extract_arg(arg_set_id, 'debug.energy_j')) from slice where category = 'energy'")
                .get(0));
    double sites = report.sites().stream().mapToDouble(Report.Site::energyJ).sum();
    assertThat(sites + gpu.idleJ() + gpu.otherJ()).isCloseTo(gpu.energyJ(), withinPercentage(0.01));
    assertThat(sites).isCloseTo(unfolded, withinPercentage(5));
    for (Report.Site site : report.sites()) {
      double watts =
          Double.parseDouble(
              ShiftingMix.scenario(26)
                  .replaceAll("(?s).*kernel " + site.name() + " \\d+ (\\d+).*", "$1"));
      double joules = watts * (double) site.gpuNs() / 1e9;
      assertThat(site.gpuNs()).isEqualTo(truth.nanoseconds(site.name()));
      assertThat(site.energyJ())
          .as("%s", site)
          .isCloseTo(joules, within(Math.max(0.05 * joules, site.energyErrorJ())));
    }
  }

  @Test
  void aKillBetweenFoldsLosesNothingThatWasWritten() {
    try (Running program = new Launch(folder, Stepwise.class).agent("disk=1m,verbose").start()) {
      long launches = launchUntilFolded(program, 2);
      program.await("all launches", () -> Report.in(folder, ".").count("add") >= launches);
      program.signal("KILL").awaitEnd();

      Report report = Report.in(folder, ".");
      assertThat(report.count("add")).isEqualTo(launches);
      assertThat(report.complete()).isFalse();
      assertThat(report.noTimeline()).hasSize(1);
    }
  }

  @Test
  void aFoldThatFindsNoDescriptorIsTriedAgain() {
    Path traces = folder.resolve("traces");
    Launch launch =
        new Launch(folder, Stepwise.class).agent("file=traces/run.pftrace,disk=1m,verbose");
    long launches;
    try (FolderSize size = new FolderSize(traces);
        Running program = launch.start().awaitOutput("ready\n")) {
      // The first fold is due while the third file is being written.
      launchUntil(program, 200, "run.2.pftrace");
      limitDescriptors(program, 3);
      launchUntil(program, 20, "the oldest timeline cannot make room yet");
      limitDescriptors(program, 1024);
      launches = launchUntilFolded(program, 3);
      program.finish().succeeded();
      assertThat(size.peakBytes()).isLessThanOrEqualTo(MIB);
    }
    assertThat(Report.in(folder, traces).exact().count("add")).isEqualTo(launches);
  }

  private static void launchUntil(Running program, int step, String message) {
    program.await(
        message,
        () -> {
          // Few at a time, so that the trace does not run on into its next file.
          program.ask("" + step);
          return program.err().contains(message);
        });
  }

  private void limitDescriptors(Running program, int count) {
    new Command(folder, "prlimit", "--pid", program.pid(), "--nofile=" + count + ":")
        .run()
        .succeeded();
  }

  @Test
  void theTimelineLeavesTheEndOfTheDiskAloneAndGoesOnWhenThereIsRoom() throws IOException {
    Launch launch =
        Mounts.tmpfs(new Launch(folder, Stepwise.class), folder.resolve("out"), "size=20m")
            .through(
                "sh",
                "-c",
                "head -c 18m /dev/zero >out/filler && \"$@\" && cp out/run.pftrace .",
                "sh")
            .agent("file=out/run.pftrace");
    try (Running program = launch.start()) {
      Path disk = Path.of("/proc/" + program.pid() + "/root" + folder.resolve("out"));
      program
          .awaitOutput("ready\n")
          .await(
              "the line",
              () -> !program.ask("2000").isEmpty() && program.err().contains(NEARLY_FULL));
      long launches = Long.parseLong(program.ask("10000"));
      program.await("their totals", () -> Report.in(disk).count("add") == launches);
      long before = Report.in(disk).omitted();
      assertThat(before).isGreaterThanOrEqualTo(10_000);
      assertThat(disk.toFile().getUsableSpace()).isGreaterThan(MIB);

      Files.delete(disk.resolve("filler"));
      program.await(
          "more timeline",
          () ->
              !program.ask("100").isEmpty()
                  && onTimeline(Report.in(disk)) > launches - before + 50);
      long all = Long.parseLong(program.ask("1"));
      assertThat(program.finish().succeeded().messages())
          .singleElement()
          .asString()
          .contains(NEARLY_FULL);
      assertThat(Report.in(folder).exact().count("add")).isEqualTo(all);
    }
  }

  private static long onTimeline(Report report) {
    return report.count("add") - report.omitted();
  }

  /** Gives the number of launches so far. */
  private static long launchUntilFolded(Running program, int folds) {
    long[] launches = {0};
    program
        .awaitOutput("ready\n")
        .await(
            folds + " folds",
            () -> {
              launches[0] = Long.parseLong(program.ask("2000"));
              return program.err().lines().filter(line -> line.contains("folded the files")).count()
                  >= folds;
            });
    return launches[0];
  }
}
