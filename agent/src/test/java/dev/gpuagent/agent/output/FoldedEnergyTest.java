package dev.gpuagent.agent.output;

import static dev.gpuagent.agent.output.SimulatedRun.GPU;
import static dev.gpuagent.agent.output.SimulatedRun.MS;
import static dev.gpuagent.agent.output.SimulatedRun.SECOND;
import static dev.gpuagent.agent.output.SimulatedRun.START_NS;
import static dev.gpuagent.agent.output.SimulatedRun.caller;
import static dev.gpuagent.agent.output.SimulatedRun.report;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.DeviceSummary;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.SiteRow;
import dev.gpuagent.analysis.Window;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.trace.merge.Merger;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Joules outlast their readings, and none counts twice. */
class FoldedEnergyTest {
  private static final int SECONDS = 240;
  private static final double IDLE_WATTS = 60;
  private static final double[] WATTS = {150, 500};
  private static final long TICK_NS = 100 * MS;

  @TempDir Path folder;
  private final double[] trueJoules = new double[WATTS.length];
  private double counterJoules;

  @Test
  void theDevicesJoulesAreThoseOfAnUnfoldedRun() throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m");
    play(run, run);
    DeviceSummary.Energy unfolded = run.end().devices().get(0).energy();
    Profile folded = report(Window.ALL, folder);
    DeviceSummary.Energy energy = folded.devices().get(0).energy();

    assertThat(folded.withoutTimeline().get(0).toNs()).isGreaterThan(SECONDS * SECOND / 2);
    assertThat(energy.joules()).isCloseTo(unfolded.joules(), withinPercentage(0.001));
    assertThat(energy.idleJoules()).isCloseTo(unfolded.idleJoules(), withinPercentage(2));
    assertThat(energy.meanWatts()).isCloseTo(unfolded.meanWatts(), withinPercentage(0.1));
    assertThat(folded.devices().get(0).energyNotes()).isEmpty();
    assertThat(energy.idleJoules())
        .isCloseTo(unfolded.idleJoules(), within(energy.splitErrorJoules()));
    assertBalanced(folded);
    for (SiteRow row : folded.sites()) {
      double truth = trueJoules[Integer.parseInt(row.label().name())];
      assertThat(row.totals().joules())
          .isCloseTo(truth, withinPercentage(2))
          .isCloseTo(truth, within(row.totals().errorJoules()));
    }
    Profile early = report(new Window(0, 100 * SECOND), folder);
    Profile late = report(new Window(100 * SECOND, Window.ALL.toNs()), folder);
    assertBalanced(early);
    assertThat(joules(early) + joules(late)).isCloseTo(energy.joules(), withinPercentage(0.1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"disk=1m", "disk=2m", "disk=unlimited"})
  void twoProcessesOnOneDeviceCountItsJoulesOnce(String second) throws Exception {
    SimulatedRun one = new SimulatedRun(folder.resolve("all/a"), 1, "disk=1m");
    SimulatedRun other = new SimulatedRun(folder.resolve("all/b"), 2, second);
    play(one, other);
    one.end();
    other.end();
    Path merged = folder.resolve("merged.pftrace");
    try (ChunkWriter chunks = new ChunkWriter(Files.newOutputStream(merged))) {
      new TraceSet(List.of(folder.resolve("all")))
          .read(new Merger(chunks, new Analysis(SiteRules.DEFAULT)::begin)::begin, done -> {});
    }

    for (Path traces : List.of(folder.resolve("all"), merged)) {
      Profile both = report(Window.ALL, traces);
      assertThat(both.withoutTimeline()).hasSize(1);
      assertThat(joules(both)).isCloseTo(counterJoules, withinPercentage(0.5));
      assertThat(both.sites()).allMatch(row -> row.totals().joules() > 0);
      assertBalanced(both);
    }
  }

  @Test
  void aSensorThatFailsLaterKeepsTheStoredJoules() throws Exception {
    SimulatedRun run = new SimulatedRun(folder, 1, "disk=1m");
    play(run, run);
    long nowNs = START_NS + SECONDS * SECOND;
    run.add(new SensorInfo(GPU, nowNs, 0, 0, "the GPU is lost"));
    for (int i = 0; i < 40_000; i++) {
      run.launch(caller(1), "0", nowNs += MS, 1 + nowNs / MS * 7919 % 900_000);
    }
    run.end();
    Profile folded = report(Window.ALL, folder);

    assertThat(folded.withoutTimeline().get(0).toNs()).isGreaterThan(SECONDS * SECOND);
    assertThat(folded.devices().get(0).energyNotes())
        .contains(
            "the sensor left gaps, whose energy is not measured: 40.00 s in all",
            "for a time there were no readings: the GPU is lost");
    assertThat(joules(folded)).isCloseTo(counterJoules, withinPercentage(0.001));
    assertBalanced(folded);
  }

  /** Each run launches one of two kernels, with odds that keep changing. All read the sensor. */
  private void play(SimulatedRun... runs) {
    Random random = new Random(7);
    List<SimulatedRun> readers = Stream.of(runs).distinct().toList();
    readers.forEach(run -> run.add(new SensorInfo(GPU, START_NS, 0, 0, null)));
    for (long tickNs = START_NS; tickNs <= START_NS + SECONDS * SECOND; tickNs += TICK_NS) {
      for (SimulatedRun run : readers) {
        run.add(new SensorSample(GPU, tickNs, Quantity.ENERGY, counterJoules));
        if (tickNs % SECOND == 0) {
          run.catchUp();
        }
      }
      double odds = random.nextDouble();
      int longestNs = 200_000 + random.nextInt(1_700_000);
      counterJoules +=
          tickNs < START_NS + SECONDS * SECOND ? IDLE_WATTS * (double) TICK_NS / 1e9 : 0;
      for (long ns = tickNs;
          ns < Math.min(tickNs + TICK_NS, START_NS + SECONDS * SECOND);
          ns += 2 * MS) {
        int kernel = random.nextDouble() < odds ? 0 : 1;
        int durationNs = 1 + random.nextInt(longestNs);
        runs[kernel].launch(caller(kernel + 1), "" + kernel, ns + 10_000, durationNs);
        trueJoules[kernel] += WATTS[kernel] * durationNs / 1e9;
        counterJoules += (WATTS[kernel] - IDLE_WATTS) * durationNs / 1e9;
      }
    }
  }

  private static double joules(Profile profile) {
    return profile.devices().get(0).energy().joules();
  }

  private static void assertBalanced(Profile profile) {
    DeviceSummary.Energy energy = profile.devices().get(0).energy();
    double sites = profile.sites().stream().mapToDouble(row -> row.totals().joules()).sum();
    assertThat(sites + energy.idleJoules() + energy.otherJoules())
        .isCloseTo(energy.joules(), within(1e-3));
  }
}
