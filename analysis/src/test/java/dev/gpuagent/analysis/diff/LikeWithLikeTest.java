package dev.gpuagent.analysis.diff;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.diff.RangeChange.Status;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.Usage;
import dev.gpuagent.model.totals.Folding;
import dev.gpuagent.model.totals.TimeDetail;
import dev.gpuagent.model.totals.TotalsTable;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the gate compares with what, in runs without noise. */
class LikeWithLikeTest {
  private static final String TOO_LITTLE = "too little of the work is in ranges";

  @Test
  void addedAndMissingTestsAreListedAndHideNothing() {
    Script before = suite("a", 1, "b", 1, "c", 1, "skipped", 500);
    Diff innocent = gated(before, suite("a", 1, "b", 1, "c", 1, "gained", 9000));

    assertThat(innocent.failed()).isFalse();
    assertThat(names(innocent, Status.ADDED)).containsExactly("gained");
    assertThat(names(innocent, Status.MISSING)).containsExactly("skipped");
    assertThat(regressions(before, suite("a", 1, "b", 10, "c", 1))).containsExactly("b gpu slower");
  }

  @Test
  void testsThatAreEachTooShortToTellFailTogether() {
    LongFunction<Script> once =
        ns -> new Script().repeat(30, (script, i) -> script.inRange("t" + i).launch(1, "k", ns));

    assertThat(regressions(once.apply(MS), once.apply(1200 * US))).hasSize(30);
    assertThat(regressions(suite("a", 10), suite("a", 12))).isEmpty();
    assertThat(gated(suite("a", 10), suite("a", 12)).ranges().get(0).doubtful()).isTrue();
  }

  @Test
  void aWarmUpIsNeverJudged() {
    Diff diff =
        gated(
            suite("b (warm-up)", 1, "b (warm-up)/step", 1, "b", 1),
            suite("b (warm-up)", 90, "b (warm-up)/step", 90, "b", 1));

    assertThat(diff.failed()).isFalse();
    assertThat(names(diff, Status.WARM_UP)).containsExactly("b (warm-up)");
    assertThat(gated(suite("b (warm-up)", 1), suite("b (warm-up)", 1)).unjudgeable())
        .contains(TOO_LITTLE);
  }

  @Test
  void aNestedRangeThatOneRunLacksCountsInTheOneAroundIt() {
    assertThat(regressions(suite("t/old", 1), suite("t/new/deep", 1))).isEmpty();
    assertThat(regressions(suite("t/old", 1), suite("t/new/deep", 9)))
        .containsExactly("t gpu slower");
    assertThat(regressions(suite("t/x", 1, "t/y", 90), suite("t/x", 9, "t/y", 90)))
        .containsExactly("t/x gpu slower");
    assertThat(regressions(suite("t/x", 1), suite("t/x", 1, "t/y", 1)))
        .containsExactly("t gpu total");
  }

  @Test
  void workOutsideRangesIsJudgedByItself() {
    assertThat(regressions(suite(null, 1, "t", 900), suite(null, 9, "t", 900)))
        .containsExactly("null gpu slower");
  }

  @Test
  void aProgramThatGainsOrLosesItsRangesIsComparedAsAWhole() {
    Script plain = suite(null, 10, null, 10, null, 10);
    Script ranged = suite("a", 10, "b (warm-up)", 10, "b", 10);

    assertThat(gated(plain, ranged).failed()).isFalse();
    assertThat(gated(ranged, plain).failed()).isFalse();
    assertThat(gated(plain, ranged).dissolved()).isEqualTo(3);
    assertThat(regressions(plain, suite("a", 30, "b", 30, "c", 30)))
        .containsExactly("null gpu slower");
    assertThat(names(gated(plain, suite(null, 10, null, 10, null, 10, "a", 10)), Status.ADDED))
        .containsExactly("a");
  }

  @Test
  void aBaselineFromBeforeTestsWereRangesMayHaveRangesOfItsOwn() {
    Script before = suite(null, 10, null, 10, "epoch", 10);

    assertThat(regressions(before, suite("a", 10, "b", 10, "b/epoch", 10))).isEmpty();
  }

  @Test
  void launchesThatMoveToAnotherLineAreNoGrowth() {
    IntFunction<Script> split =
        first -> new Script().repeat(100, (s, i) -> s.launch(i < first ? 1 : 2, "k", MS));

    assertThat(regressions(split.apply(20), split.apply(80))).isEmpty();
  }

  @Test
  void runsWithNextToNothingInCommonDoNotPass() {
    Script tests = suite(null, 1, "Test", 1, "Test.a", 100);

    assertThat(gated(suite("a", 1), suite("b", 1)).unjudgeable()).contains(TOO_LITTLE);
    assertThat(gated(suite(null, 1, "a", 3), suite(null, 1, "b", 3)).failed()).isTrue();
    assertThat(gated(suite(null, 9, "a", 3), suite(null, 9, "b", 3)).failed()).isFalse();
    assertThat(gated(tests, suite(null, 1, "Test", 1)).unjudgeable()).contains(TOO_LITTLE);
    assertThat(gated(suite("Test", 1), suite("Test", 1, "a", 50, "b", 50)).failed()).isTrue();
    assertThat(gated(suite("a", 1), suite("a", 1, "b", 50)).failed()).isFalse();
    assertThat(gated(new Script(), new Script()).unjudgeable()).contains("timed no GPU work");
  }

  @Test
  void numbersInNamesCountUnlessTheyAreIdsOrARunHasFoldedThem() {
    Function<String, IntFunction<Script>> numbered =
        name ->
            first ->
                new Script().repeat(20, (s, i) -> s.inRange(name + (first + i)).launch(1, "k", MS));
    Script folded = new Script().inRange("step (n)").repeat(20, (s, i) -> s.launch(1, "k", MS / 2));

    Diff ids = gated(numbered.apply("request ").apply(0), numbered.apply("request ").apply(500));
    assertThat(names(ids, Status.COMPARED)).containsExactly("request (n)");
    assertThat(regressions(folded, numbered.apply("step ").apply(0)))
        .containsExactly("step (n) gpu slower");
    Diff sizes = gated(suite("b(n=1)", 1, "b(n=2)", 2), suite("b(n=1)", 1, "b(n=9)", 9));
    assertThat(sizes.failed()).isFalse();
    assertThat(names(sizes, Status.ADDED)).containsExactly("b(n=9)");
  }

  @Test
  void whatMayBeAmongTheOthersIsNeitherJudgedNorMissing() {
    Diff diff = gated(suite("a", 9, "b", 1, "c", 1), suite("a", 9, "(others)", 30));
    Script inPart = suite("a", 1, "(others)", 1);

    assertThat(diff.failed()).isFalse();
    assertThat(names(diff, Status.FOLDED)).containsExactlyInAnyOrder("b", "c", "(others)");
    assertThat(regressions(inPart, suite("a", 1, "a", 1))).isEmpty();
    assertThat(regressions(suite("t/x", 1, "t/(others)", 1), suite("t/(others)", 9, "t/y", 9)))
        .containsExactly("t gpu slower");
  }

  @Test
  void operationsThatTheEarlierRunLostAreNoGrowth() {
    Loss.Place line = new Loss.Place(Script.path(1), OperationKind.KERNEL, "k");
    IntFunction<Script> small =
        count -> repeated(suite(), "big", 1000).inRange("small").repeat(count, (s, i) -> k(s));
    Loss lost = new Loss(Script.START_NS, Loss.Kind.UNTIMED, "why", 5, line);

    assertThat(regressions(small.apply(5).add(lost), small.apply(10))).isEmpty();
    assertThat(regressions(small.apply(5), small.apply(10)))
        .containsExactly("small gpu more-operations");
  }

  @Test
  void whatTheFirstTestDoesForAllIsNotItsOwn() {
    Script before = suite("a", 1).copy(2, 1 << 30, 99 * MS, "pageable", true);
    Script after = suite("b", 1).copy(2, 1 << 30, 99 * MS, "pageable", true);
    before.inRange("b").launch(1, "k", MS).inRange("c").launch(1, "k", MS);
    after.inRange("c").launch(1, "k", MS);

    assertThat(regressions(before, after)).isEmpty();
    after.copy(2, 1 << 30, 99 * MS, "pageable", true);
    assertThat(regressions(before, after)).contains("c bytes total");
  }

  @Test
  void bytesAreGatedUnlessOnlyTimeIsAskedFor() {
    LongFunction<Script> copying = bytes -> suite("a", 90).copy(2, bytes, MS, "pinned", true);
    Script before = copying.apply(1 << 20);
    Gate time = new Gate(10, Set.of(Measure.GPU));

    assertThat(gated(before, copying.apply(2 << 20)).regressions())
        .singleElement()
        .extracting(Regression::measure, Regression::before, Regression::growthPercent)
        .containsExactly(Measure.BYTES, 1048576.0, 100.0);
    assertThat(Diff.of(before.profile(), copying.apply(2 << 20).profile(), null, time).failed())
        .isFalse();
    assertThat(regressions(copying.apply(8), copying.apply(16))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    // Groups, their threads, us for each launch, us on the host.
    "4, 64, 3000, 500, slower",
    "64, 4, 3000, 500, slower",
    "8, 64, 2000, 500, ",
    "8, 64, 3000, 500, slower",
    "2, 64, 3000, 500, slower",
    "4, 64, 1000, 10, ",
    "4, 64, 1000, 5000, ",
    "4, 64, 300, 500, "
  })
  void aRunOfFixedLengthIsJudgedByOneOperationAtItsSize(
      int groups, int threads, int kernelUs, int hostUs, String reason) {
    Script before = timed(s -> s.launchSized(1, "k", 4, 64, MS).sync(2).javaCode(500 * US));
    Script after =
        timed(
            s ->
                s.launchSized(1, "k", groups, threads, kernelUs * US)
                    .sync(2)
                    .javaCode(hostUs * US));

    assertThat(regressions(before, after))
        .isEqualTo(reason == null ? List.of() : List.of("b gpu " + reason));
  }

  @Test
  void aRenamedKernelIsStillCompared() {
    assertThat(regressions(timed(s -> k(s)), timed(s -> s.launch(1, "k2", 3 * MS).sync(2))))
        .containsExactly("b gpu slower");
  }

  @Test
  void aRunOfFixedLengthIsJudgedPerRound() {
    Script before = timed(s -> k(upload(s, 1)));

    assertThat(regressions(before, timed(s -> k(upload(s, 2))))).contains("b bytes total");
    assertThat(regressions(before, timed(s -> k(upload(s, 1).launch(5, "extra", MS)))))
        .containsExactly("b gpu total");
    assertThat(
            regressions(before, timed(s -> upload(s, 4).launchSized(1, "k", 4, 1, 2 * MS).sync(2))))
        .isEmpty();
  }

  @Test
  void moreLaunchesInEachRoundFailOnlyIfSomethingCountsTheRounds() {
    Script before = timed(s -> k(upload(s, 1)));
    Script after = timed(s -> k(k(upload(s, 1))));
    Diff uncounted = gated(before, after);

    assertThat(uncounted.failed()).isFalse();
    assertThat(uncounted.ranges().get(0).doubtful()).isTrue();
    assertThat(regressions(withInstances(before), withInstances(after)))
        .containsExactly("b gpu more-operations");
  }

  @Test
  void aLineWithTheSameCountShowsThatTheWorkIsFixed() {
    IntFunction<Script> hostBound =
        launches ->
            new Script()
                .repeat(
                    100, (s, i) -> upload(s, 1).repeat(launches, (t, j) -> k(t)).javaCode(99 * MS));

    assertThat(regressions(hostBound.apply(1), hostBound.apply(2)))
        .containsExactly("null gpu more-operations");
  }

  @ParameterizedTest
  @CsvSource({", 300, true", "t, 300, true", "t, 100, true", ", 100, false", "t, 50, false"})
  void aTestThatLastsAsLongAsItsHostsWorkIsNoBenchmark(String range, int launches, boolean fails) {
    IntFunction<Script> hostBound =
        count ->
            new Script()
                .inRange(range)
                .repeat(count, (s, i) -> k(s).javaCode(9000 * MS / count - MS));

    assertThat(regressions(hostBound.apply(30), hostBound.apply(launches)))
        .isEqualTo(fails ? List.of(range + " gpu more-operations") : List.of());
  }

  @Test
  void workInInstancesThatWereNotMeasuredIsNoGrowth() {
    Script after = timed(s -> k(s).javaCode(MS / 10));
    long launches = after.profile().sites().get(0).totals().count();

    assertThat(
            regressions(
                withInstances(timed(s -> k(s))),
                withInstances(after, launches / 2, launches / 2 * MS)))
        .isEmpty();
  }

  @Test
  void aKernelMayTakeOnTheWorkOfOneThatIsGone() {
    Script apart = new Script().inRange("t").repeat(30, (s, i) -> k(s).launch(5, "other", MS));
    LongFunction<Script> fused =
        ns ->
            new Script().inRange("t").repeat(30, (s, i) -> s.launchSized(1, "k", 1, 1, ns).sync(2));

    assertThat(regressions(apart, fused.apply(1500 * US))).isEmpty();
    assertThat(regressions(apart, fused.apply(2500 * US))).containsExactly("t gpu slower");
  }

  @Test
  void stepsThatOnlyTheFasterRunReachedAreNoRegression() {
    IntFunction<Script> steps =
        count ->
            new Script()
                .repeat(
                    count, (s, i) -> k(s.inRange("b/step " + i)).javaCode(900 * MS / count - MS));

    assertThat(regressions(steps.apply(100), steps.apply(150))).isEmpty();
  }

  @Test
  void requestsOfAnySizeAreComparedByTheirMeanSize() {
    Random random = new Random(1);
    Function<long[], Script> load =
        sizeAndNs ->
            timed(
                s -> {
                  long groups = random.nextLong(sizeAndNs[0], 2 * sizeAndNs[0]);
                  s.launchSized(1, "k", groups, 1, groups * sizeAndNs[1]).sync(2);
                });
    Script before = load.apply(new long[] {1000, 100});

    assertThat(regressions(before, load.apply(new long[] {3000, 100}))).isEmpty();
    assertThat(regressions(before, load.apply(new long[] {1000, 120})))
        .containsExactly("b gpu slower");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneSizeOfALineIsJudgedAlikeFromTheTimelineAndFromTotals(boolean fromTotals) {
    LongFunction<Script> run =
        smallNs -> {
          Script script =
              new Script()
                  .repeat(
                      50,
                      (s, i) -> s.launchSized(1, "k", 1, 1, smallNs).launchSized(1, "k", 9, 1, MS));
          return fromTotals ? totalsOf(script) : script;
        };

    assertThat(gated(run.apply(100 * US), run.apply(150 * US)).regressions())
        .singleElement()
        .extracting(each -> Math.round(each.before()), each -> Math.round(each.after()))
        .containsExactly(100 * US, 150 * US);
  }

  @Test
  void totalsFromBeforeSizesWereKeptHaveThatOfTheirGeometry() {
    Script old = totalsOf(timed(s -> k(s)));
    old.events.replaceAll(
        event ->
            event instanceof OperationTotals it
                ? new OperationTotals(
                    it.key(),
                    it.thread(),
                    it.bytes(),
                    it.durations(),
                    it.delays(),
                    it.busy(),
                    it.geometries(),
                    List.of(),
                    null)
                : event);

    assertThat(regressions(old, timed(s -> s.launchSized(1, "k", 3, 1, 3 * MS).sync(2)))).isEmpty();
    assertThat(regressions(old, timed(s -> s.launchSized(1, "k", 1, 1, 3 * MS).sync(2))))
        .containsExactly("b gpu slower");
  }

  /** Takes ranges, each followed by the milliseconds of its one launch. */
  private static Script suite(Object... tests) {
    Script script = new Script();
    for (int i = 0; i < tests.length; i += 2) {
      script.inRange((String) tests[i]).launch(1, "k", (int) tests[i + 1] * MS).sync(2);
    }
    return script;
  }

  private static Script repeated(Script script, String range, int launches) {
    return script.inRange(range).repeat(launches, (s, i) -> k(s));
  }

  private static Script k(Script script) {
    return script.launchSized(1, "k", 1, 1, MS).sync(2);
  }

  private static Script upload(Script script, int mebibytes) {
    return script.copy(3, mebibytes << 20, mebibytes * 100 * US, "pinned", true);
  }

  private static Script timed(Consumer<Script> round) {
    Script script = new Script().inRange("b");
    while (script.nowNs() < Script.START_NS + 500 * MS) {
      round.accept(script);
    }
    return script;
  }

  /** One for each upload. */
  private static Script withInstances(Script script) {
    long rounds =
        script.profile().sites().stream()
            .mapToLong(row -> row.totals().count())
            .min()
            .orElseThrow();
    return withInstances(script, rounds, script.profile().gpuNs());
  }

  private static Script withInstances(Script script, long count, long gpuNs) {
    Distribution times = new Distribution(MS, MS, List.of(new Distribution.Bucket(MS, count)));
    return script
        .instances("b", gpuNs, times)
        .add(
            new RangeInstance(
                "b", "1", 1, Script.START_NS, Script.START_NS + MS, Map.of(Usage.GPU, MS)));
  }

  private static Script totalsOf(Script script) {
    TotalsTable table =
        new TotalsTable(
            new Folding(1 << 20, Distribution.BITS, () -> {}),
            SiteRules.DEFAULT,
            true,
            new TimeDetail(1 << 20),
            (key, startNs, endNs) -> {});
    script.events.forEach(table::accept);
    Script totals = new Script();
    table.drain(totals::add);
    return totals;
  }

  static Diff gated(Script before, Script after) {
    return Diff.of(before.profile(), after.profile(), null, new Gate(10));
  }

  static List<String> regressions(Script before, Script after) {
    Diff diff = gated(before, after);
    assertThat(diff.unjudgeable()).isNull();
    return diff.regressions().stream()
        .map(each -> each.range() + " " + each.measure().label() + " " + each.reason().label())
        .toList();
  }

  static List<String> names(Diff diff, Status status) {
    return diff.ranges(status).stream().map(RangeChange::name).toList();
  }
}
