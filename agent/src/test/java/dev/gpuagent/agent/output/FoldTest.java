package dev.gpuagent.agent.output;

import static dev.gpuagent.agent.output.SimulatedRun.GPU;
import static dev.gpuagent.agent.output.SimulatedRun.MS;
import static dev.gpuagent.agent.output.SimulatedRun.SECOND;
import static dev.gpuagent.agent.output.SimulatedRun.START_NS;
import static dev.gpuagent.agent.output.SimulatedRun.bytesIn;
import static dev.gpuagent.agent.output.SimulatedRun.caller;
import static dev.gpuagent.agent.output.SimulatedRun.path;
import static dev.gpuagent.agent.output.SimulatedRun.report;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Text;
import dev.gpuagent.model.Usage;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Past the option disk the timeline goes, and the figures stay. */
class FoldTest {
  private static final long DISK_BYTES = 1 << 20;
  private static final long HOUR = 3600 * SECOND;

  @TempDir Path folder;
  private final Random random = new Random(20);
  private long nowNs = START_NS + MS;

  @Test
  void weeksLevelOffWithExactFigures() throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m");
    // The totals grow and are coarsened in turn, so only their peaks can level off.
    List<Long> peakBytes = new ArrayList<>();
    long peak = 0;
    for (int hour = 1; hour <= 6 * 7 * 24; hour++) {
      work(run, 100, HOUR / 100);
      run.catchUp();
      assertThat(bytesIn(folder)).isLessThan(DISK_BYTES);
      assertThat(folder.toFile().list()).hasSizeLessThan(6);
      peak = Math.max(peak, hour <= 7 * 24 ? 0 : Files.size(folder.resolve("run.pftrace")));
      if (hour % (7 * 24) == 0) {
        peakBytes.add(peak);
      }
    }
    Profile truth = run.end();
    Profile folded = report(Window.ALL, folder);

    assertThat(figures(folded)).isEqualTo(figures(truth));
    assertThat(peak).isLessThan(peakBytes.get(2) * 5 / 4).isLessThan(DISK_BYTES / 8);
    assertThat(folded.omitted() + folded.diagnosed()).isEqualTo(truth.operations());
    assertThat(folded.withoutTimeline())
        .singleElement()
        .matches(span -> span.fromNs() == 0 && span.toNs() > 5 * 7 * 24 * HOUR);
    assertThat(report(new Window(168 * HOUR, 3 * 168 * HOUR), folder).operations())
        .isCloseTo(2 * 168 * 100L, withinPercentage(2));
    assertThat(run.log.warnings).isEmpty();
  }

  @Test
  void aWriterThatLeavesNoTimeForFoldsStaysWithinTheLimit() throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m,maxsize=16k");
    boolean paused = false;
    for (int i = 0; i < 400; i++) {
      work(run, 100, MS);
      paused |= !run.output.hasRoomForTimeline();
      assertThat(bytesIn(folder)).isLessThanOrEqualTo(DISK_BYTES / 8 * 7);
    }
    Profile truth = run.end();
    assertThat(paused).isTrue();
    assertThat(figures(report(Window.ALL, folder))).isEqualTo(figures(truth));
  }

  @ParameterizedTest
  @CsvSource({"20, 0, false", "100000, 0, true", "20, 1000, false"})
  void keysThatDoNotFitLoseDetailAndNoCount(int lines, int nameLength, boolean others)
      throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m");
    for (int i = 0; i < 20_000; i++, nowNs += MS) {
      Caller caller =
          new Caller(
              new JavaThread(i, "thread " + i), path(1 + random.nextInt(lines), i), null, null);
      String name = "k" + new BigInteger(5 * nameLength, random).toString(Character.MAX_RADIX);
      run.launch(caller, name, nowNs, 1 + random.nextInt(500_000));
      if (i % 100 == 0) {
        run.catchUp();
        assertThat(bytesIn(folder)).isLessThan(DISK_BYTES);
      }
    }
    Profile truth = run.end();
    Profile folded = report(Window.ALL, folder);

    assertThat(folded.withoutTimeline()).isNotEmpty();
    assertThat(Files.size(folder.resolve("run.pftrace"))).isLessThanOrEqualTo(DISK_BYTES / 8);
    assertThat(List.of(folded.operations(), folded.gpuNs(), folded.callsNs()))
        .containsExactly(20_000L, truth.gpuNs(), truth.callsNs());
    assertThat(folded.sites().stream().anyMatch(row -> Text.OTHERS.equals(row.label().site())))
        .isEqualTo(others);
  }

  @Test
  void filesThatAKillLeftAfterTheirFoldCountOnce(@TempDir Path spare) throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m,maxsize=64k");
    while (!run.output.kept.anyFolded) {
      work(run, 100, MS);
      run.output.flush();
      for (Path file : run.output.kept.paths()) {
        Files.copy(file, spare.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
      }
      run.catchUp();
    }
    Profile truth = run.end();
    Files.copy(spare.resolve("run.1.pftrace"), folder.resolve("run.1.pftrace"));

    TraceSet traces = new TraceSet(List.of(folder));
    assertThat(figures(report(Window.ALL, folder))).isEqualTo(figures(truth));
    assertThat(traces.read(new Analysis(SiteRules.DEFAULT)::begin, done -> {})).isEmpty();
  }

  @Test
  void aReportThatFoldsOvertakeLacksNothingOfItsFiles() throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m");
    workAndFold(run, 200);
    TraceSet traces = new TraceSet(List.of(folder));
    workAndFold(run, 50);
    Analysis analysis = new Analysis(SiteRules.DEFAULT);
    int[] batches = {300};
    List<String> warnings =
        traces.read(analysis::begin, done -> workAndFold(run, batches[0]-- == 300 ? 200 : 0));

    assertThat(warnings).noneMatch(warning -> warning.contains("what came before"));
    assertThat(analysis.result().operations()).isGreaterThanOrEqualTo(20_000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFileThatIsDeletedOrDamagedIsSaidToBeMissing(boolean deleted) throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m");
    while (run.output.kept.paths().size() < 3) {
      workAndFold(run, 1);
    }
    Files.delete(folder.resolve("run.1.pftrace"));
    if (!deleted) {
      Files.writeString(folder.resolve("run.1.pftrace"), "not a trace");
    }
    workAndFold(run, 300);
    Profile truth = run.end();
    Profile folded = report(Window.ALL, folder);

    assertThat(folded.complete()).isFalse();
    assertThat(folded.faults())
        .containsExactly("a file was deleted or damaged before its totals were kept");
    assertThat(folded.operations()).isBetween(truth.operations() / 2, truth.operations() - 1);
  }

  @Test
  void totalsThatAreMovedAwayStillAddUpWithTheRest(@TempDir Path archive) throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m");
    workAndFold(run, 300);
    Files.move(folder.resolve("run.pftrace"), archive.resolve("run.pftrace"));
    workAndFold(run, 300);
    Profile truth = run.end();
    assertThat(figures(report(Window.ALL, archive, folder))).isEqualTo(figures(truth));
  }

  @Test
  void aFoldThatCannotBeWrittenIsSaidAndEndsTheTraceAtTheLimit() throws Exception {
    // The temporary file's name is too long for any file system.
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m,file=" + "n".repeat(245) + ".pftrace");
    workAndFold(run, 400);
    run.end();

    assertThat(run.log.warnings)
        .satisfiesExactly(
            first -> assertThat(first).startsWith("the oldest timeline cannot make room yet"),
            second -> assertThat(second).startsWith("cannot write the trace"));
    assertThat(bytesIn(folder)).isLessThan(DISK_BYTES);
    assertThat(report(Window.ALL, folder).complete()).isFalse();
  }

  @Test
  void aFaultAtAnyDepthOfAFoldCountsNothingTwice() throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m");
    workAndFold(run, 300);
    while (!run.output.foldSome()) {
      work(run, 100, MS);
    }
    assertThat(foldOutOfStack(run)).isPositive();
    workAndFold(run, 100);
    Profile truth = run.end();
    assertThat(figures(report(Window.ALL, folder))).isEqualTo(figures(truth));
  }

  /** Tries with ever more stack until a step works, and tells how deep that was. */
  private static int foldOutOfStack(SimulatedRun run) {
    try {
      return 1 + foldOutOfStack(run);
    } catch (StackOverflowError e) {
      run.output.foldSome();
      return 0;
    }
  }

  @Test
  void keepStillDeletesAllButTheNewest() throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m,keep=3");
    workAndFold(run, 400);
    run.end();
    assertThat(folder.toFile().list()).hasSizeBetween(2, 3);
    assertThat(report(Window.ALL, folder).faults())
        .singleElement()
        .asString()
        .contains("keep= deletes the oldest");
  }

  private void workAndFold(SimulatedRun run, int batches) {
    for (int i = 0; i < batches; i++) {
      work(run, 100, MS);
      run.catchUp();
    }
  }

  private void work(SimulatedRun run, int launches, long periodNs) {
    for (int i = 0; i < launches; i++, nowNs += periodNs) {
      int line = 1 + random.nextInt(3);
      int thread = random.nextInt(3);
      Caller caller =
          new Caller(
              new JavaThread(thread, "thread " + thread),
              path(line, 1),
              random.nextBoolean() ? "request/step" : null,
              null);
      run.launch(
          caller,
          "k" + line,
          nowNs + random.nextInt(100_000),
          line * 100_000L + random.nextInt(100_000));
    }
    long gpuNs = 1 + random.nextInt(1_000_000_000);
    Map<Usage, Long> usage = Map.of(Usage.GPU, gpuNs, Usage.WAIT, 2 * gpuNs, Usage.BYTES, 64L);
    run.add(InstanceTotals.of("request", nowNs, 1, usage));
    run.add(new RangeInstance("request", "id" + nowNs, 1, nowNs, nowNs + gpuNs, usage));
    run.add(new MemoryLevel(GPU, nowNs, random.nextInt(1 << 30)));
    run.add(new CallTotals(path(9, 1), "allocate", "out of memory", 2, 700));
    run.add(
        new Loss(
            nowNs,
            Loss.Kind.UNTIMED,
            "no times",
            3,
            new Loss.Place(path(1, 1), OperationKind.KERNEL, "k1")));
  }

  private static List<Object> figures(Profile profile) {
    List<Object> all =
        new ArrayList<>(
            List.of(
                profile.complete(),
                profile.processes(),
                profile.wallNs(),
                profile.missing(),
                profile.failures()));
    for (SiteRow row : profile.sites()) {
      all.add(
          List.of(
              row.label(),
              row.totals().count(),
              row.totals().gpuNs(),
              row.totals().bytes(),
              row.missing(),
              row.durations().percentile(50),
              row.durations().percentile(99),
              row.delays().percentile(50)));
    }
    for (Grouping grouping : List.of(Grouping.RANGE, Grouping.THREAD)) {
      profile
          .groups(grouping)
          .forEach(
              group ->
                  all.add(List.of(group.name(), group.totals().count(), group.totals().gpuNs())));
    }
    profile.calls().forEach(row -> all.add(List.of(row.label(), row.count(), row.hostNs())));
    profile
        .instances()
        .forEach(
            row ->
                all.add(
                    List.of(
                        row.count(),
                        row.figures(Usage.GPU),
                        row.figures(Usage.WAIT),
                        row.slowest())));
    profile
        .devices()
        .forEach(device -> all.add(List.of(device.busyNs(), device.spanNs(), device.peakBytes())));
    return all;
  }
}
