package dev.gpuagent.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.SizeTotals;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.Usage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WindowTest {
  private static final long MS = Script.MS;

  @Test
  void totalsAcrossAnEdgeCountByTheirBusyTime() {
    Key key =
        new Key(Script.path(1), OperationKind.KERNEL, "k", Script.GPU, null, null, Timing.DEVICE);
    Distribution times = new Distribution(MS, MS, List.of(new Distribution.Bucket(MS, 40)));
    List<Stretch> busy = List.of(new Stretch(Script.START_NS, Script.START_NS + 100 * MS, 40 * MS));
    Script script =
        new Script()
            .add(new TimelineGap(Script.START_NS, Script.START_NS + 100 * MS, 40))
            .add(new CallTotals(Script.path(1), "launch", null, 40, 4000))
            .add(
                new OperationTotals(
                    key,
                    "main",
                    400,
                    times,
                    times,
                    busy,
                    Map.of(),
                    List.of(new SizeTotals(10, 400, 40 * MS, times)),
                    null))
            .add(new DeviceBusy(Script.GPU, busy));

    Profile profile = cut(script, 75 * MS, 500 * MS);

    Totals totals = profile.sites().get(0).totals();
    assertThat(
            List.of(
                totals.count(),
                totals.gpuNs(),
                totals.bytes(),
                profile.omitted(),
                profile.callsNs(),
                profile.devices().get(0).busyNs()))
        .containsExactly(10L, 10 * MS, 100L, 10L, 1000L, 10 * MS);
    assertThat(RangeRows.sizes(profile.sites().get(0)))
        .singleElement()
        .extracting(SizeTotals::size, SizeTotals::count, SizeTotals::sumOfSizes)
        .containsExactly(10L, 10L, 100.0);
  }

  @Test
  void energyIsThatOfTheWindowAlone() {
    Script script = new Script().add(new SensorInfo(Script.GPU, Script.START_NS, 0, 0, null));
    script.repeat(
        100,
        (s, i) ->
            s.sample(Quantity.ENERGY, i < 50 ? 50.0 * i : 2500 + 20.0 * (i - 50))
                .launch(1, i < 50 ? "warm" : "k", 100 * MS)
                .sync(2));

    Profile profile = cut(script, 5000 * MS, 8000 * MS);

    assertThat(profile.sites())
        .singleElement()
        .satisfies(row -> assertThat(row.totals().meanWatts()).isCloseTo(200, withinPercentage(5)));
    assertThat(profile.devices().get(0).energy().joules()).isCloseTo(600, withinPercentage(5));
  }

  @Test
  void lossesAndInstancesCountWhereTheyBegan() {
    Script script = new Script();
    for (int second = 1; second <= 3; second++) {
      long timeNs = Script.START_NS + second * 1000 * MS;
      long gpuNs = second * MS;
      script.add(new Loss(timeNs, Loss.Kind.UNTIMED, "no times", second));
      script.add(new Loss(timeNs, Loss.Kind.DROPPED, "no room", 10L * second));
      script.add(new Loss(timeNs, Loss.Kind.UNRECORDED, "readings", 100L * second));
      script.add(InstanceTotals.of("request", timeNs, 1, Map.of(Usage.GPU, gpuNs)));
      script.add(
          new RangeInstance(
              "request", "id" + second, 1, timeNs, timeNs + gpuNs, Map.of(Usage.GPU, gpuNs)));
    }
    script.add(new Loss(Script.START_NS, Loss.Kind.FAULT, "out of memory", 1));

    Profile profile = cut(script, 1500 * MS, 2500 * MS);

    assertThat(profile.missing())
        .extracting(Profile.Missing::count)
        .containsExactlyInAnyOrder(2L, 20L, 200L, 1L);
    InstanceRow requests = profile.instances().get(0);
    assertThat(List.of(requests.count(), requests.gpuNs())).containsExactly(1L, 2 * MS);
    assertThat(requests.slowest()).extracting(RangeInstance::id).containsExactly("id2");
  }

  private static Profile cut(Script script, long fromNs, long toNs) {
    Analysis analysis = new Analysis(SiteRules.DEFAULT, new Window(fromNs, toNs));
    PartSink part = analysis.begin(script.process);
    script.events.forEach(part::accept);
    part.end(true);
    return analysis.result();
  }
}
