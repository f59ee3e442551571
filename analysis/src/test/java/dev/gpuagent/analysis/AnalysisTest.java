package dev.gpuagent.analysis;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;
import static dev.gpuagent.analysis.Script.site;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SiteRules;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnalysisTest {
  @Test
  void thereIsARowPerSiteKindAndNameWithTheCostliestFirst() {
    Profile profile =
        new Script()
            .repeat(3, (s, i) -> s.launch(10, "blur", MS).launch(10, "edge", 2 * MS))
            .launch(11, "blur", 7 * MS)
            .repeat(2, (s, i) -> s.copy(12, 4096, 10 * US, "pinned", false))
            .unattributed("stray", US)
            .profile();

    assertThat(profile.sites())
        .extracting(
            row -> row.label().site(),
            row -> row.label().name(),
            row -> row.totals().count(),
            row -> row.totals().gpuNs(),
            row -> row.totals().bytes())
        .containsExactly(
            tuple(site(11), "blur", 1L, 7 * MS, 0L),
            tuple(site(10), "edge", 3L, 6 * MS, 0L),
            tuple(site(10), "blur", 3L, 3 * MS, 0L),
            tuple(site(12), "host to device", 2L, 20 * US, 8192L),
            tuple(null, "stray", 1L, US, 0L));
    assertThat(profile.devices().get(0).busyNs()).isEqualTo(profile.gpuNs());
    assertThat(profile.sites().get(0).totals().joules()).as("energy with no sensor").isNull();
  }

  @Test
  void percentilesAreWithinOnePercent() {
    Durations durations =
        new Script()
            .repeat(1000, (s, i) -> s.launch(1, "k", (i + 1) * US))
            .profile()
            .sites()
            .get(0)
            .durations();

    assertThat(durations.percentile(50)).isCloseTo(500 * US, withinPercentage(1));
    assertThat(durations.percentile(99)).isCloseTo(990 * US, withinPercentage(1));
    assertThat(durations.buckets(20).stream().mapToLong(Durations.Bucket::count).sum())
        .isEqualTo(1000);
  }

  @Test
  void lossesAreCountedByKind() {
    Profile profile =
        new Script()
            .add(new Loss(1, Loss.Kind.DROPPED, "full", 3))
            .add(new Loss(2, Loss.Kind.DROPPED, "full", 4))
            .add(new Loss(3, Loss.Kind.UNTIMED, "no event", 2))
            .profile();

    assertThat(profile.count(Loss.Kind.DROPPED)).isEqualTo(7);
    assertThat(profile.count(Loss.Kind.UNTIMED)).isEqualTo(2);
  }

  @Test
  void skipMovesTheSiteOutwards() {
    Script script = new Script().launch(10, "k", MS);
    Analysis analysis = new Analysis(new SiteRules(List.of(), List.of("com.acme.App.run")));
    PartSink part = analysis.begin(script.process);
    script.events.forEach(part::accept);
    part.end(true);

    assertThat(analysis.result().sites().get(0).label().site())
        .isEqualTo("com.acme.App.main(App.java:3)");
  }

  @Test
  void aRangeIncludesThoseWithinIt() {
    Profile profile =
        new Script()
            .inRange("epoch")
            .launch(1, "k", MS)
            .inRange("epoch/step")
            .launch(1, "k", 2 * MS)
            .profile();

    assertThat(profile.groups(Grouping.RANGE))
        .extracting(Group::name, group -> group.totals().gpuNs())
        .containsExactly(tuple("epoch", 3 * MS), tuple("epoch/step", 2 * MS));
  }

  @Test
  void theSlowProcessIsTheStragglerOfItsStage() {
    Profile profile = Script.profileOf(executor(1, MS), executor(2, 3 * MS), executor(3, MS));

    assertThat(profile.groups(Grouping.PROCESS))
        .filteredOn(Group::straggler)
        .extracting(Group::name)
        .containsExactly("alpha pid 2");
    assertThat(profile.groups(Grouping.STAGE).get(0).slowestProcess()).isEqualTo("alpha pid 2");
    assertThat(profile.devices()).as("the GPU that all three used").hasSize(1);
    assertThat(profile.devices().get(0).busyNs()).isEqualTo(3 * MS);
  }

  @Test
  void kernelsBeyondTheBudgetStillCountOnTheirLine() {
    Profile profile =
        profileIn(1 << 20, new Script().repeat(12_000, (s, i) -> s.launch(1, "k" + i, US)));

    assertThat(profile.sites())
        .extracting(SiteRow::label, row -> row.totals().gpuNs())
        .containsExactly(
            tuple(new SiteRow.Label(site(1), OperationKind.KERNEL, "k(n)"), 12_000 * US));
    assertThat(profile.folded()).containsExactly("names of kernels");
  }

  @Test
  void powerOverTimeFollowsTheEnergyCounter() {
    Script script = new Script();
    script.add(new SensorInfo(script.device, script.nowNs(), 0, 0, null));
    script.repeat(
        20,
        (s, i) -> s.sample(Quantity.ENERGY, 25.0 * i).launch(1, "k", 50 * MS).javaCode(100 * MS));

    List<DeviceSummary.Point> points = script.profile().devices().get(0).overTime();

    assertThat(points.get(points.size() / 2).watts()).isCloseTo(250, withinPercentage(1));
    assertThat(points.stream().mapToDouble(DeviceSummary.Point::busyShare).average().orElseThrow())
        .isCloseTo(0.5, within(0.03));
  }

  private static Script executor(int pid, long durationNs) {
    return new Script(Script.process("alpha", pid), Script.GPU)
        .inStage("app", 0)
        .launch(1, "k", durationNs);
  }

  @Test
  void linesPastTheBudgetAreTheOthersAndNotUnattributed() {
    Profile profile =
        profileIn(
            1 << 20,
            new Script().repeat(3000, (script, line) -> script.launch(line + 10, "add", 1000)));

    assertThat(profile.operations()).isEqualTo(3000);
    assertThat(profile.sites().get(0).label())
        .isEqualTo(new SiteRow.Label("(others)", OperationKind.KERNEL, "add"));
    assertThat(profile.sites().get(0).totals().count())
        .isEqualTo(3000 - (profile.sites().size() - 1));
    assertThat(profile.folded()).contains("call sites");
  }

  @Test
  void workThatWasNotTimedIsCountedOnItsLineAndTheFiguresAreNotComplete() {
    Script script = new Script().launch(1, "add", US);
    CallPath path =
        new CallPath(
            List.of(new Frame("com.acme.App.run", "App.java", 2, Frame.Origin.APPLICATION)));
    script.add(new Loss(0, Loss.Kind.UNRECORDED, "a reading", 1));
    assertThat(script.profile().complete()).isTrue();
    script.add(
        new Loss(
            0, Loss.Kind.UNTIMED, "no room", 7, new Loss.Place(path, OperationKind.KERNEL, "mul")));
    Profile profile = script.profile();

    assertThat(profile.complete()).isFalse();
    assertThat(profile.sites())
        .extracting(row -> row.label().site(), row -> row.totals().count(), SiteRow::missing)
        .containsExactly(tuple(site(1), 1L, 0L), tuple(site(2), 0L, 7L));
  }

  private static Profile profileIn(long bytes, Script script) {
    Analysis analysis = new Analysis(bytes, 1 << 20);
    PartSink part = analysis.begin(script.process);
    script.events.forEach(part::accept);
    part.end(true);
    return analysis.result();
  }
}
