package dev.gpuagent.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.analysis.live.Snapshot;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Timing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Feeds a recording second by second, as the summary's thread does. */
class LiveTotalsTest {
  private static final long MS = 1_000_000;
  private static final Device DEVICE = new Device(0, "GPU", "Acme", null, null, null, Map.of());
  private static final double IDLE_WATTS = 60;
  private static final Map<String, Double> WATTS = Map.of("hot", 400.0, "cool", 150.0);

  private final Analysis analysis = new Analysis(4 << 20, 1 << 20);
  private final RecordingAnalysis recording =
      analysis.begin(new ProcessInfo(1, 0, 1, "host", "App", "0", 0, 0, SiteRules.DEFAULT));
  private final LiveTotals live = new LiveTotals(analysis, recording);
  private final Random random = new Random(1);
  private final Map<String, Double> truth = new HashMap<>();
  private double counter = 1000;
  private long nowNs;

  @BeforeEach
  void observe() {
    recording.observe(live::add);
  }

  @Test
  void joulesComeWithinSecondsNeverGoDownAndEndAtTheFits() {
    add(new SensorInfo(DEVICE, 0, 0, 0, null));
    add(new SensorSample(DEVICE, 0, Quantity.ENERGY, counter));
    double shown = 0;
    for (int second = 1; second <= 80; second++) {
      runASecond();
      if (second % 4 == 0) {
        live.guessEnergy(nowNs);
      }
      Snapshot.Row hot = row(live.snapshot(nowNs, 0), "hot");
      if (second >= 4) {
        assertThat(hot.joules())
            .isGreaterThanOrEqualTo(shown)
            .isBetween(0.45 * truth.get("hot"), truth.get("hot"));
        assertThat(hot.watts()).isCloseTo(400, withinPercentage(5));
        shown = hot.joules();
      }
    }
    assertThat(shown).as("with the first epoch settled").isGreaterThan(0.94 * truth.get("hot"));

    recording.end(true);
    Profile profile = analysis.result();
    Snapshot last = live.snapshot(nowNs, 0);
    assertThat(profile.sites())
        .hasSize(2)
        .allSatisfy(
            site ->
                assertThat(row(last, site.label().name()).joules())
                    .isEqualTo(site.totals().joules()));
    assertThat(last.boards().get(0).joules()).isCloseTo(counter - 1000, withinPercentage(1e-6));
  }

  @Test
  void whenTheTableFoldsNoCounterFallsOrLeapsAndAllAddUpToItsFigures() {
    add(new SensorInfo(DEVICE, 0, 0, 0, null));
    add(new SensorSample(DEVICE, 0, Quantity.ENERGY, counter));
    Map<Snapshot.Series, Snapshot.Row> before = Map.of();
    for (int second = 1; second <= 30; second++) {
      for (int i = 0; i < 200; i++, nowNs += 5 * MS) {
        work(key("hot", 1, "serve/request " + nowNs), nowNs, (1 + second % 4) * MS);
        counter += (IDLE_WATTS * 5 + (400 - IDLE_WATTS) * (1 + second % 4)) / 1000;
        if (i % 20 == 19) {
          add(new SensorSample(DEVICE, nowNs + 5 * MS, Quantity.ENERGY, counter));
        }
      }
      live.guessEnergy(nowNs);
      Map<Snapshot.Series, Snapshot.Row> now =
          live.snapshot(nowNs, 0).rows().stream()
              .collect(Collectors.toMap(Snapshot.Row::series, row -> row));
      before.forEach(
          (series, row) -> assertThat(now.get(series).count() - row.count()).isBetween(0L, 200L));
      before = now;
    }
    recording.end(true);
    Profile profile = analysis.result();
    List<Snapshot.Row> rows = live.snapshot(nowNs, 0).rows();

    assertThat(profile.folded()).containsExactly("names of ranges");
    assertThat(rows)
        .hasSize(700)
        .last()
        .extracting(row -> row.series().range(), Snapshot.Row::count)
        .containsExactly("serve/request (n)", 5301L);
    assertThat(rows.stream().mapToLong(Snapshot.Row::gpuNs).sum()).isEqualTo(profile.gpuNs());
    assertThat(
            rows.stream()
                .map(Snapshot.Row::joules)
                .filter(Objects::nonNull)
                .mapToDouble(joules -> joules)
                .sum())
        .isCloseTo(profile.sites().get(0).totals().joules(), withinPercentage(1e-6))
        .isCloseTo(400e-9 * profile.gpuNs(), withinPercentage(2));
  }

  @Test
  void aCounterThatJumpsAddsNothingAndASensorThatFailsKeepsItsJoules() {
    double[] readings = {100, 110, 5, 15, 1e9, 1e9 + 10};
    for (int i = 0; i < readings.length; i++) {
      add(new SensorSample(DEVICE, 200 * MS * i, Quantity.ENERGY, readings[i]));
    }
    assertThat(live.snapshot(0, 0).boards().get(0))
        .extracting(Snapshot.Board::joules, Snapshot.Board::watts)
        .containsExactly(30.0, 50.0);

    add(new SensorInfo(DEVICE, 0, 0, 0, "it broke"));
    assertThat(live.snapshot(0, 0).boards().get(0))
        .extracting(Snapshot.Board::joules, Snapshot.Board::watts)
        .containsExactly(30.0, null);
  }

  @Test
  void seriesAreCappedAndStillAddUp() {
    for (int i = 0; i < 5000; i++) {
      work(key("k" + i % 7, random.nextInt(4000), "r" + i), i * MS, 10);
    }
    List<Snapshot.Row> rows = live.snapshot(0, 0).rows();

    assertThat(rows).hasSize(LiveTotals.SERIES + 1);
    assertThat(rows.get(LiveTotals.SERIES).series())
        .isEqualTo(
            new Snapshot.Series(DEVICE, "(others)", OperationKind.KERNEL, "(others)", "(others)"));
    assertThat(rows.stream().mapToLong(Snapshot.Row::gpuNs).sum()).isEqualTo(50_000);
    assertThat(rows).allMatch(row -> row.joules() == null);
  }

  @Test
  void aFloodOfKernelsLeavesRoomForLaterLines() {
    for (int i = 0; i < 3000; i++) {
      work(key("k" + i, 1, null), i * MS, 10);
    }
    work(key("late", 2, "serve"), 3000 * MS, 10);
    Map<String, Long> counts =
        live.snapshot(0, 0).rows().stream()
            .collect(
                Collectors.toMap(
                    row -> row.series().site() + " " + row.series().range(),
                    Snapshot.Row::count,
                    Long::sum));
    assertThat(counts)
        .isEqualTo(Map.of("App.run(App.java:1) ", 3000L, "App.run(App.java:2) serve", 1L));
  }

  @ParameterizedTest
  @ValueSource(ints = {15, 30, 1200})
  void anOutermostRangeKeepsItsWorkAndLosesItsDetailBeforeAKernelItsName(int kernels) {
    for (int i = 0; i < 3600; i++) {
      work(key("k" + i % kernels, 1, "serve/" + (char) ('\u0100' + i / kernels)), i * MS, 10);
    }
    work(key("late", 2, "serve"), 3600 * MS, 10);
    List<Snapshot.Row> rows = live.snapshot(0, 0).rows();

    assertThat(rows.stream().mapToLong(Snapshot.Row::count).sum()).isEqualTo(3601);
    assertThat(rows).allMatch(row -> row.series().range().matches("serve(/.*)?"));
    assertThat(rows)
        .filteredOn(row -> row.series().name().equals("(others)"))
        .extracting(row -> row.series().range())
        .isEqualTo(kernels > 1000 ? List.of("serve/(others)", "serve") : List.of());
  }

  @Test
  void outermostRangesThatDifferInANumberStayApart() {
    for (int i = 0; i < 3000; i++) {
      work(
          key("k", i % 47, (i % 3 == 0 ? "resnet50" : "resnet101") + "/layer " + i % 20),
          i * MS,
          10);
    }
    List<Snapshot.Row> rows = live.snapshot(0, 0).rows();

    assertThat(rows).anyMatch(row -> row.series().range().equals("resnet50/layer (n)"));
    assertThat(
            rows.stream()
                .collect(
                    Collectors.toMap(
                        row -> row.series().range().split("/")[0], Snapshot.Row::count, Long::sum)))
        .isEqualTo(Map.of("resnet50", 1000L, "resnet101", 2000L));
  }

  @Test
  void manyNumberedOutermostRangesLeaveRoomForKernelsAndLaterRanges() {
    for (int i = 0; i < 2500; i++) {
      work(key("k" + i % 20, 1, i < 2400 ? "epoch " + i / 20 : "eval"), i * MS, 10);
    }
    List<Snapshot.Row> rows = live.snapshot(0, 0).rows();

    assertThat(rows).noneMatch(row -> row.series().name().equals("(others)"));
    assertThat(
            rows.stream()
                .collect(
                    Collectors.toMap(row -> row.series().range(), Snapshot.Row::count, Long::sum)))
        .containsEntry("epoch (n)", 1650L)
        .containsEntry("eval", 100L);
  }

  @Test
  void namesThatWouldArriveAlikeShareASeries() {
    for (String name : List.of("a\uD800", "a\uDC00", "b")) {
      work(key(name, 1, null), 0, 10);
    }
    assertThat(live.snapshot(0, 0).rows())
        .extracting(row -> row.series().name(), Snapshot.Row::count)
        .containsExactly(tuple("a?", 2L), tuple("b", 1L));
  }

  @Test
  void namesThatDifferOnlyPastALabelsEndStayApart() {
    List<String> names = List.of("b".repeat(300), "b".repeat(400));
    names.forEach(name -> work(key(name, 1, null), 0, 10));

    Snapshot snapshot = live.snapshot(0, 0);
    assertThat(snapshot.rows())
        .extracting(row -> row.series().name())
        .allMatch(label -> label.matches("b{235}\\.{3} #[0-9a-f]{16}"))
        .extracting(snapshot.wholeNames()::get)
        .isEqualTo(names);
  }

  private void runASecond() {
    List<SensorSample> samples = new ArrayList<>();
    for (int tick = 0; tick < 10; tick++) {
      long endNs = nowNs + 100 * MS;
      counter += IDLE_WATTS / 10;
      for (String kernel : List.of("hot", "cool")) {
        long durationNs = (1 + random.nextInt(48)) * MS;
        work(key(kernel, 1, null), nowNs, durationNs);
        truth.merge(kernel, WATTS.get(kernel) * durationNs / 1e9, Double::sum);
        counter += (WATTS.get(kernel) - IDLE_WATTS) * durationNs / 1e9;
        nowNs += durationNs;
      }
      nowNs = endNs;
      samples.add(new SensorSample(DEVICE, nowNs, Quantity.ENERGY, counter));
    }
    samples.forEach(this::add);
  }

  private void work(Key key, long startNs, long durationNs) {
    Distribution one =
        new Distribution(durationNs, durationNs, List.of(new Distribution.Bucket(durationNs, 1)));
    List<Stretch> busy = List.of(Stretch.solid(startNs, startNs + durationNs));
    add(new OperationTotals(key, null, 0, one, one, busy, Map.of(), List.of(), null));
    add(new DeviceBusy(DEVICE, busy));
  }

  private void add(Event event) {
    recording.count(event);
  }

  private static Key key(String kernel, int line, String range) {
    CallPath path =
        new CallPath(List.of(new Frame("App.run", "App.java", line, Frame.Origin.APPLICATION)));
    return new Key(path, OperationKind.KERNEL, kernel, DEVICE, range, null, Timing.DEVICE);
  }

  private static Snapshot.Row row(Snapshot snapshot, String kernel) {
    return snapshot.rows().stream()
        .filter(row -> row.series().name().equals(kernel))
        .findFirst()
        .orElseThrow();
  }
}
