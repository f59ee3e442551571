package dev.gpuagent.analysis.diff;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.site;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.analysis.Grouping;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.totals.Folding;
import dev.gpuagent.model.totals.TimeDetail;
import dev.gpuagent.model.totals.TotalsTable;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.function.LongFunction;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DiffTest {
  @Test
  void aGapThatOnlyBecameALargerShareHasNotCome() {
    Profile longRun = compileAndWork(600, 20_000);

    assertThat(Diff.of(longRun, compileAndWork(700, 100), null, null).findings()).isEmpty();
    assertThat(Diff.of(longRun, compileAndWork(1500, 100), null, null).findings())
        .extracting(Diff.FindingChange::came)
        .containsExactly(true);
  }

  @ParameterizedTest
  @CsvSource({"1600, 0, 4000, 0", "1600, 1, 1, 1", "700, 0, 4000, 1", "700, 0, 1, 0"})
  void noFindingComesOrGoesThatAProcessWithoutATimelineMayHide(
      long wallMs, int onTimeline, long othersMs, int changes) {
    Profile whole = compileAndWork(1500, 100);
    Script script = new Script().launch(10, "k", 100 * MS);
    TotalsTable table =
        new TotalsTable(
            new Folding(1 << 20, Distribution.BITS, () -> {}),
            SiteRules.DEFAULT,
            false,
            new TimeDetail(1 << 20),
            (key, startNs, endNs) -> {});
    script.events.forEach(table::accept);
    Script partial = new Script();
    table.drain(partial::add);
    long startNs = partial.process.startNs();
    partial.add(new TimelineGap(startNs, startNs + wallMs * MS, 1));
    for (int i = 0; i < onTimeline; i++) {
      partial.launch(10, "k", MS);
    }
    Script another = new Script(Script.process("alpha", 101), Script.GPU);
    Profile both =
        Script.profileOf(partial, another.launch(11, "k", MS).launch(11, "k", othersMs * MS));

    assertThat(Diff.of(whole, both, null, null).findings()).hasSize(changes);
    assertThat(Diff.of(both, whole, null, null).findings()).hasSize(changes);
  }

  private static Profile compileAndWork(long compileMs, long workMs) {
    return new Script()
        .call(5, CallKind.COMPILE, compileMs * Script.MS)
        .launch(10, "k", workMs * Script.MS)
        .profile();
  }

  @Test
  void aCallThatMovedOntoTheLineOfAnotherIsStillItself() {
    Script before = new Script().launch(10, "k", MS).launch(12, "k", 9 * MS);
    Script after = new Script().launch(12, "k", MS).launch(14, "k", 9 * MS);

    assertThat(moves(before, after))
        .containsExactlyInAnyOrder(tuple(site(10), site(12)), tuple(site(12), site(14)));
  }

  @Test
  void aNewCallAmongMovedOnesIsNew() {
    Script before = new Script().launch(10, "k", MS).launch(10, "k", MS).launch(30, "old", MS);
    Script after = new Script().launch(10, "k", MS).launch(11, "k", MS).launch(11, "k", MS);

    assertThat(moves(before, after))
        .containsExactlyInAnyOrder(
            tuple(site(10), site(11)), tuple(null, site(10)), tuple(site(30), site(30)));
  }

  @Test
  void renumberedLambdasAndRenamedMethodsMatch() {
    Script before = new Script().inMethod("A.lambda$f$0").launch(1, "k", MS);
    before.inMethod("A.g").launch(2, "k", MS).inMethod("A.gone").launch(3, "m", MS);
    Script after = new Script().inMethod("A.lambda$f$3").launch(5, "k", MS);
    after.inMethod("A.a").launch(6, "k", MS).inMethod("B.come").launch(7, "m", MS);

    assertThat(moves(before, after))
        .containsExactlyInAnyOrder(
            tuple("A.lambda$f$0(App.java:1)", "A.lambda$f$3(App.java:5)"),
            tuple("A.g(App.java:2)", "A.a(App.java:6)"),
            tuple("A.gone(App.java:3)", "B.come(App.java:7)"));
  }

  @Test
  void slowerKernelsFailOnlyPastTheLimit() {
    assertThat(gated(run(100, i -> MS), run(100, i -> 1_150_000)).failed()).isTrue();
    assertThat(gated(run(100, i -> MS), run(100, i -> 1_050_000)).failed()).isFalse();
    assertThat(gated(run(100, i -> MS), run(100, i -> MS / 2)).failed()).isFalse();
  }

  @Test
  void moreLaunchesFail() {
    assertThat(gated(run(100, i -> MS), run(120, i -> MS)).failed()).isTrue();
  }

  @Test
  void aSlowTailFailsButOneStallDoesNot() {
    Script steady = run(200, i -> MS);

    assertThat(gated(steady, run(200, i -> i % 2 == 0 ? MS : 3 * MS)).failed()).isTrue();
    assertThat(gated(steady, run(200, i -> i == 7 ? 300 * MS : MS)).failed()).isFalse();
  }

  @Test
  void noisyRunsOfOneProgramPass() {
    Random random = new Random(1);
    IntToLongFunction disturbed =
        i -> MS + (random.nextInt(10) == 0 ? random.nextLong(20 * MS) : 0);
    int slowerInSum = 0;
    for (int trial = 0; trial < 50; trial++) {
      Diff diff = gated(run(100, disturbed), run(100, disturbed));
      slowerInSum += diff.total().growthPercent() > 10 ? 1 : 0;
      assertThat(diff.failed()).isFalse();
    }
    assertThat(slowerInSum).isGreaterThan(10);
  }

  @Test
  void onACpuASlowTailIsNoise() {
    IntToLongFunction interrupted = i -> i % 10 == 0 ? 20 * MS : MS;

    assertThat(gated(run(1000, i -> MS), run(1000, interrupted)).failed()).isTrue();
    assertThat(gated(onCpu(1000, i -> MS), onCpu(1000, interrupted)).failed()).isFalse();
  }

  @Test
  void onACpuMoreOrSlowerKernelsStillFail() {
    IntToLongFunction uneven = i -> MS + i % 10 * MS / 10;
    Script before = onCpu(3000, uneven);

    assertThat(gated(before, onCpu(3600, uneven)).failed()).isTrue();
    assertThat(gated(before, onCpu(3000, i -> uneven.applyAsLong(i) * 6 / 5)).failed()).isTrue();
    assertThat(gated(before, onCpu(3000, i -> i < 600 ? MS : 3 * MS)).failed()).isTrue();
  }

  @Test
  void oneSiteFailsAlthoughAnotherMakesUpForIt() {
    Diff diff =
        gated(
            run(10, i -> MS).launch(2, "other", 50 * MS),
            run(10, i -> 2 * MS).launch(2, "other", 30 * MS));

    assertThat(diff.totalRegressed()).isFalse();
    assertThat(diff.failed()).isTrue();
    assertThat(diff.sites().stream().filter(Diff.SiteChange::regressed))
        .extracting(site -> site.label().name())
        .containsExactly("k");
  }

  @Test
  void aRunThatTimedNothingFails() {
    assertThat(gated(run(10, i -> MS), new Script()).failed()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"UNTIMED, 1, false", "DROPPED, 2, true", "FAULT, 1, true", "UNRECORDED, 50, false"})
  void eitherRunMayLackAHundredthOfItsTimesAndNothingElse(
      Loss.Kind kind, int count, boolean fails) {
    Script lacking = run(100, i -> MS).add(new Loss(Script.START_NS, kind, "why", count));

    assertThat(gated(lacking, run(100, i -> MS)).failed()).isEqualTo(fails);
    assertThat(gated(run(100, i -> MS), lacking).failed()).isEqualTo(fails);
  }

  @Test
  void stagesMatchAcrossApplicationsAndProcessesByRank() {
    Profile before = Script.profileOf(executor(1, "app-1", 0, 2), executor(2, "app-1", 1, 3));
    Profile after = Script.profileOf(executor(3, "app-2", 0, 9), executor(4, "app-2", 1, 3));

    assertThat(Diff.of(before, after, Grouping.STAGE, null).groups())
        .extracting(group -> group.change().growthNs())
        .containsExactly(7 * MS, 0L);
    assertThat(Diff.of(before, after, Grouping.PROCESS, null).groups())
        .extracting(Diff.GroupChange::name, Diff.GroupChange::straggler)
        .containsExactly(
            tuple("alpha pid 3 (was alpha pid 2)", true),
            tuple("alpha pid 4 (was alpha pid 1)", false));
  }

  @ParameterizedTest
  @CsvSource({"GPU, false", "WALL, true", "HOST, true", "MEMORY, false"})
  void slowerJavaCodeFailsOnWallAndHostTime(Measure measure, boolean fails) {
    Diff diff = on(measure, withJavaCode(i -> 100_000), withJavaCode(i -> 23 * MS));

    assertThat(diff.failed()).isEqualTo(fails);
    assertThat(diff.measures().get(0).measure()).isEqualTo(Measure.IDLE);
    assertThat(diff.findings())
        .anyMatch(change -> change.came() && change.finding().rule().equals("idle-gap"));
  }

  @ParameterizedTest
  @EnumSource(names = {"WALL", "HOST"})
  void aHostThatIsDisturbedPassesAndOneThatIsSlowerFails(Measure measure) {
    Random random = new Random(1);
    IntToLongFunction disturbed =
        i -> 5 * MS + (random.nextInt(4) == 0 ? random.nextLong(50 * MS) : 0);

    assertThat(on(measure, withJavaCode(i -> 5 * MS), withJavaCode(disturbed)).failed()).isFalse();
    assertThat(on(measure, withJavaCode(i -> 5 * MS), withJavaCode(i -> 7 * MS)).failed()).isTrue();
    assertThat(
            on(
                    measure,
                    withJavaCode(i -> 5 * MS),
                    withJavaCode(i -> 5 * MS)
                        .call(5, CallKind.COMPILE, 3000 * MS)
                        .launch(1, "k", MS))
                .failed())
        .isTrue();
  }

  @Test
  void memoryFailsWhenItGrowsOrIsNoLongerKnown() {
    LongFunction<Script> holding =
        bytes -> run(5, i -> MS).add(new MemoryLevel(Script.GPU, Script.START_NS, bytes));

    assertThat(on(Measure.MEMORY, holding.apply(1000), holding.apply(1100)).failed()).isFalse();
    assertThat(on(Measure.MEMORY, holding.apply(1000), holding.apply(1101)).failed()).isTrue();
    assertThat(on(Measure.MEMORY, holding.apply(1000), run(5, i -> MS)).unjudgeable())
        .contains("lacks its peak memory");
  }

  @Test
  void energyFailsWhenItGrowsBeyondItsErrors() {
    LongFunction<Script> drawing =
        watts ->
            new Script()
                .add(new SensorInfo(Script.GPU, Script.START_NS, 0, 0, null))
                .repeat(
                    100,
                    (s, i) ->
                        s.sample(Quantity.ENERGY, i * watts / 10.0)
                            .launch(1, "k", 100 * MS)
                            .sync(2));

    assertThat(on(Measure.ENERGY, drawing.apply(300), drawing.apply(332)).failed()).isFalse();
    assertThat(on(Measure.ENERGY, drawing.apply(300), drawing.apply(400)).failed()).isTrue();
  }

  private static Script withJavaCode(IntToLongFunction durationNs) {
    return new Script()
        .repeat(
            100,
            (script, i) -> script.launch(1, "k", MS).sync(2).javaCode(durationNs.applyAsLong(i)));
  }

  private static Diff on(Measure measure, Script before, Script after) {
    return Diff.of(before.profile(), after.profile(), null, new Gate(10, Set.of(measure)));
  }

  private static Script executor(int pid, String application, int stage, int milliseconds) {
    return new Script(Script.process("alpha", pid), Script.GPU)
        .inStage(application, stage)
        .launch(1, "k", milliseconds * MS);
  }

  private static Script run(int launches, IntToLongFunction durationNs) {
    return new Script()
        .repeat(launches, (script, i) -> script.launch(1, "k", durationNs.applyAsLong(i)));
  }

  private static Script onCpu(int launches, IntToLongFunction durationNs) {
    Device cpu = new Device(0, "cpu", "Acme", null, null, null, Map.of(Device.TYPE, "CPU"));
    return new Script(Script.process("alpha", 1), cpu)
        .repeat(launches, (script, i) -> script.launch(1, "k", durationNs.applyAsLong(i)));
  }

  private static Diff gated(Script before, Script after) {
    return Diff.of(before.profile(), after.profile(), null, new Gate(10));
  }

  private static List<Tuple> moves(Script before, Script after) {
    return gated(before, after).sites().stream()
        .map(site -> tuple(site.siteBefore(), site.label().site()))
        .toList();
  }
}
