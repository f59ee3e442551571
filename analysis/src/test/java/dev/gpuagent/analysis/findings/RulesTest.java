package dev.gpuagent.analysis.findings;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;
import static dev.gpuagent.analysis.Script.site;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gpuagent.analysis.Analysis;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.RecordingAnalysis;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.Repeat;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.TimelineGap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each rule has a program that earns it, and a repaired twin that does not. */
class RulesTest {
  @Test
  void allocInLoop() {
    Script slow =
        new Script()
            .repeat(
                30, (s, i) -> release(allocate(s, 1 + i).launch(20, "k", MS).javaCode(MS), 1 + i));
    Script fixed =
        release(allocate(new Script(), 1).repeat(30, (s, i) -> s.launch(20, "k", MS)), 1);

    assertThat(only("alloc-in-loop", 10, slow, fixed).costNs())
        .isEqualTo(30 * 100 * US + 29 * 50 * US);
  }

  @Test
  void leakedMemory() {
    Script slow = new Script().repeat(10, (s, i) -> allocate(s, 1 + i).launch(20, "k", MS));
    Script fixed =
        new Script()
            .repeat(10, (s, i) -> allocate(s, 1 + i).launch(20, "k", MS))
            .repeat(10, (s, i) -> release(s, 1 + i));

    assertThat(only("leaked-memory", 10, slow, fixed).evidence()).contains("10 buffers (10.0 KiB)");
  }

  @Test
  void repeatedCompile() {
    Script slow = new Script().repeat(4, (s, i) -> compile(s, 7)).launch(20, "k", 900 * MS);
    Script fixed = new Script().repeat(4, (s, i) -> compile(s, 7 + i));

    assertThat(only("repeated-compile", 10, slow, fixed).costNs()).isEqualTo(3 * 40 * MS);
  }

  @Test
  void tinyKernels() {
    only(
        "tiny-kernels",
        10,
        new Script().repeat(200, (s, i) -> s.launch(10, "k", 2 * US)),
        new Script().repeat(200, (s, i) -> s.launch(10, "k", 200 * US)));
  }

  @Test
  void tinyKernelsCostTheirCallsAndNotWhatDisturbedThose() {
    Script script =
        new Script().repeat(200, (s, i) -> s.launch(10, "k", US).javaCode(i % 10 * 20 * US));

    assertThat(script.profile().findings())
        .singleElement()
        .matches(finding -> finding.upperBound())
        .satisfies(
            finding -> assertThat(finding.costNs()).isCloseTo(200 * 5 * US, withinPercentage(7)));
  }

  /** The second delay is too long for the device to count as keeping up. */
  @ParameterizedTest
  @CsvSource({"0, 29", "70, 100"})
  void slowCallsHaveAMeasuredCostWithoutTheCodeBetweenThem(long delayUs, long eachUs) {
    Script script =
        new Script()
            .repeat(200, (s, i) -> s.slowLaunch(10, 30 * US, delayUs * US, US).javaCode(300 * US));

    assertThat(script.profile().findings())
        .singleElement()
        .matches(finding -> finding.rule().equals("tiny-kernels") && !finding.upperBound())
        .satisfies(
            finding ->
                assertThat(finding.costNs()).isCloseTo(200 * eachUs * US, withinPercentage(7)));
  }

  @Test
  void syncPerLaunch() {
    only(
        "sync-per-launch",
        11,
        new Script().repeat(50, (s, i) -> s.launch(10, "k", 100 * US).sync(11)),
        new Script().repeat(50, (s, i) -> s.launch(10, "k", 100 * US)).sync(11));
  }

  @Test
  void syncPerLaunchOfAKernelThatHasAlreadyEnded() {
    Script slow =
        new Script()
            .repeat(
                50,
                (s, i) ->
                    s.launch(10, "k", 30 * US).javaCode(40 * US).call(11, CallKind.WAIT, 10 * US));
    Script fixed = new Script().repeat(50, (s, i) -> s.launch(10, "k", 30 * US).javaCode(40 * US));

    assertThat(only("sync-per-launch", 11, slow, fixed).costNs()).isEqualTo(49 * 10 * US);
  }

  @Test
  void pageableCopy() {
    Script slow =
        new Script()
            .copy(10, 64 << 20, 8 * MS, "pageable", false)
            .copy(11, 32 << 20, MS, "pinned", false);
    Script fixed = new Script().copy(10, 64 << 20, 2 * MS, "pinned", false);

    assertThat(only("pageable-copy", 10, slow, fixed).evidence()).contains("would take 2.00 ms");
  }

  @Test
  void smallCopies() {
    only(
        "small-copies",
        10,
        new Script().repeat(200, (s, i) -> s.copy(10, 256, 2 * US, "pinned", false)),
        new Script().copy(10, 200 * 256, 4 * US, "pinned", false));
  }

  @Test
  void aSmallCopyIsNotChargedForTheKernelThatItWaitsFor() {
    Script script =
        new Script()
            .repeat(200, (s, i) -> s.launch(9, "k", 5 * MS).copy(10, 256, 2 * US, "pinned", true));

    assertThat(script.profile().findings()).isEmpty();
  }

  @Test
  void blockingCopy() {
    only("blocking-copy", 10, copyAndLaunch(true), copyAndLaunch(false));
  }

  @Test
  void throttled() {
    Finding finding = only("throttled", 10, atHalfClock(0x20), atHalfClock(0x1));

    assertThat(finding.evidence()).contains("heat");
    assertThat(finding.costNs()).isEqualTo(50 * MS);
  }

  @Test
  void aCardThatIsThrottledThroughoutIsHeldAgainstItsMaximum() {
    Script script =
        new Script()
            .sample(Quantity.MAX_CORE_CLOCK, 2000)
            .sample(Quantity.CORE_CLOCK, 1500)
            .sample(Quantity.THROTTLE_REASONS, 0x4)
            .launch(10, "k", 100 * MS);

    assertThat(script.profile().findings()).extracting(Finding::costNs).containsExactly(25 * MS);
  }

  /** One kernel spans all the readings, and the card never runs free. */
  @Test
  void aClockThatKeepsMovingCountsAtTheLowerOfEachTwoReadings() {
    Script script = new Script().sample(Quantity.MAX_CORE_CLOCK, 2000);
    for (int clock : new int[] {1800, 1600, 1000, 1000, 1800}) {
      script.sample(Quantity.CORE_CLOCK, clock).sample(Quantity.THROTTLE_REASONS, 0x4);
      (clock == 1800 && script.nowNs() == Script.START_NS
              ? script.launch(10, "k", 400 * MS)
              : script)
          .javaCode(100 * MS);
    }

    Finding finding = script.profile().findings().get(0);
    assertThat(finding.costNs()).isCloseTo((20 + 50 + 50 + 50) * MS, withinPercentage(0.1));
    assertThat(finding.upperBound()).isTrue();
  }

  @Test
  void repeatedUpload() {
    Finding finding =
        only(
            "repeated-upload",
            10,
            uploading(Repeat.UNCHANGED),
            new Script().upload(10, 1 << 20, MS, Repeat.NO));

    assertThat(finding.costNs()).isEqualTo(18 * MS);
    assertThat(finding.upperBound()).isFalse();
    assertThat(finding.advice())
        .isEqualTo("Keep it on the device, and upload it only when it has changed.");
  }

  @Test
  void anUploadThatAKernelMayHaveChangedIsOnlyAPossibleSaving() {
    Finding finding = uploading(Repeat.UNLESS_WRITTEN).profile().findings().get(0);

    assertThat(finding.costNs()).isEqualTo(20 * MS);
    assertThat(finding.upperBound()).isTrue();
    assertThat(finding.advice()).contains("restore it by a copy on the device");
  }

  @Test
  void anUploadThatDoesNotMatterIsNoRepeatedUpload() {
    assertThat(uploading(Repeat.UNCHANGED).launch(11, "k", 400 * MS).profile().findings())
        .extracting(Finding::rule)
        .containsExactly("pageable-copy");
  }

  @ParameterizedTest
  @CsvSource({"0, 400", "2000, 1200"})
  void processesThatLoseTimeSideBySideLoseItOnce(long apartMs, long savedMs) {
    Script[] three =
        IntStream.range(0, 3)
            .mapToObj(
                pid ->
                    Script.process(
                        "alpha",
                        pid,
                        Script.START_NS + pid * apartMs * MS,
                        Script.WALL_CLOCK_OFFSET_NS))
            .map(process -> new Script(process, Script.GPU))
            .map(
                script ->
                    script.repeat(
                        5, (s, i) -> s.launch(10, "k", 10 * MS).sync(11).javaCode(100 * MS)))
            .toArray(Script[]::new);

    Finding finding = Script.profileOf(three).findings().get(0);
    assertThat(finding.costNs()).isCloseTo(savedMs * MS, withinPercentage(0.1));
    assertThat(finding.evidence().endsWith("side by side lost 1.20 s in all."))
        .isEqualTo(apartMs == 0);
  }

  @Test
  void idleGap() {
    only(
        "idle-gap",
        10,
        new Script().repeat(5, (s, i) -> s.launch(10, "k", 10 * MS).sync(11).javaCode(10 * MS)),
        new Script().repeat(5, (s, i) -> s.launch(10, "k", 10 * MS).javaCode(10 * MS).sync(11)));
  }

  /** The repaired twins run on the same clock, so the cost can be held against the saving. */
  @ParameterizedTest
  @CsvSource({"1, 30", "5, 5", "30, 1"})
  void aBlockingCopyCostsWhatCouldOverlap(long kernelMs, long javaMs) {
    Function<Boolean, Profile> run =
        blocking ->
            new Script()
                .repeat(
                    100,
                    (s, i) ->
                        s.launch(9, "k", kernelMs * MS)
                            .copy(10, 1 << 20, 50 * US, "pinned", blocking)
                            .javaCode(javaMs * MS))
                .profile();
    Profile slow = run.apply(true);

    assertThat(slow.findings())
        .filteredOn(finding -> finding.rule().equals("blocking-copy"))
        .singleElement()
        .satisfies(
            finding ->
                assertThat(finding.costNs())
                    .isCloseTo(slow.wallNs() - run.apply(false).wallNs(), withinPercentage(2)));
    assertThat(slow.findings().stream().mapToLong(Finding::costNs).sum())
        .isLessThanOrEqualTo(slow.idleNs());
  }

  @Test
  void aLoopThatIsSeenInPartCostsWhatAllOfItDoes() {
    Script script =
        new Script()
            .call(5, CallKind.COMPILE, 900 * MS)
            .repeat(
                400,
                (s, i) ->
                    s.launch(9, "k", MS)
                        .copy(10, 1 << 20, 50 * US, "pinned", true)
                        .javaCode(4 * MS));
    // As the summary at exit does: all is counted, and only the ends are diagnosed.
    Analysis analysis = new Analysis(SiteRules.DEFAULT);
    RecordingAnalysis recording = analysis.begin(script.process);
    script.events.forEach(recording::count);
    List<Call> calls =
        script.events.stream().filter(Call.class::isInstance).map(Call.class::cast).toList();
    calls.subList(0, 2).forEach(recording::diagnose);
    recording.diagnose(new TimelineGap(calls.get(2).startNs(), calls.get(600).endNs(), 0));
    calls.subList(601, calls.size()).forEach(recording::diagnose);
    recording.end(true);

    assertThat(analysis.result().findings())
        .hasSize(3)
        .zipSatisfy(
            script.profile().findings(),
            (estimated, exact) -> {
              assertThat(estimated.site()).isEqualTo(exact.site());
              assertThat(estimated.costNs()).isCloseTo(exact.costNs(), withinPercentage(3));
              assertThat(estimated.evidence()).endsWith("from 201 of the 800 operations.");
            });
  }

  @Test
  void aCopyBeforeASleepCostsNothing() {
    Script server =
        new Script()
            .repeat(
                50,
                (s, i) ->
                    s.launch(9, "k", MS).copy(10, 1 << 20, 50 * US, "pinned", true).sleep(30 * MS));

    assertThat(server.profile().findings()).isEmpty();
  }

  @Test
  void oneSlowMethodIsOneFindingWithItsLines() {
    Script script =
        new Script()
            .launch(10, "k", MS)
            .sync(11)
            .sampled(30 * MS, StackSample.State.RUNNING, Script.path("com.acme.App.prepare", 50))
            .launch(12, "k", MS)
            .sync(13)
            .sampled(50 * MS, StackSample.State.RUNNING, Script.path("com.acme.App.prepare", 51))
            .launch(14, "k", MS);

    assertThat(script.profile().findings())
        .singleElement()
        .satisfies(
            finding ->
                assertThat(finding.lines())
                    .extracting(Finding.Line::frame, Finding.Line::nanoseconds)
                    .containsExactly(
                        tuple("com.acme.App.prepare(App.java:51)", 50 * MS),
                        tuple("com.acme.App.prepare(App.java:50)", 30 * MS)));
  }

  @Test
  void oneHabitOnTwoLinesOfAMethodIsOneFinding() {
    Script script =
        new Script().repeat(200, (s, i) -> s.launch(10, "a", 2 * US).launch(11, "b", 2 * US));

    assertThat(script.profile().findings())
        .singleElement()
        .satisfies(
            finding ->
                assertThat(finding.lines())
                    .extracting(Finding.Line::frame)
                    .containsExactlyInAnyOrder(site(10), site(11)));
  }

  @Test
  void whatManyProcessesDoOnceIsNoLoop() {
    Script[] executors =
        IntStream.range(0, 30)
            .mapToObj(pid -> new Script(Script.process("alpha", pid), Script.GPU))
            .map(script -> compile(release(allocate(script, 1), 1), 7))
            .toArray(Script[]::new);

    assertThat(Script.profileOf(executors).findings()).isEmpty();
  }

  private static Finding only(String rule, int line, Script slow, Script fixed) {
    List<Finding> findings = slow.profile().findings();
    assertThat(findings)
        .extracting(Finding::rule, Finding::site)
        .containsExactly(tuple(rule, site(line)));
    assertThat(fixed.profile().findings()).isEmpty();
    return findings.get(0);
  }

  private static Script copyAndLaunch(boolean blocking) {
    return new Script()
        .repeat(
            30,
            (s, i) -> s.copy(10, 1 << 20, 50 * US, "pinned", blocking).launch(11, "k", 50 * US));
  }

  private static Script uploading(Repeat repeat) {
    return new Script()
        .repeat(
            20,
            (s, i) -> s.upload(10, 1 << 20, MS, i < 2 ? Repeat.NO : repeat).launch(11, "k", MS));
  }

  private static Script atHalfClock(long reasons) {
    return new Script()
        .sample(Quantity.CORE_CLOCK, 2000)
        .sample(Quantity.THROTTLE_REASONS, 0)
        .javaCode(MS)
        .sample(Quantity.CORE_CLOCK, 1000)
        .sample(Quantity.THROTTLE_REASONS, reasons)
        .launch(10, "k", 100 * MS);
  }

  private static Script allocate(Script script, long address) {
    return script.call(
        10,
        CallKind.ALLOCATE,
        100 * US,
        Attribute.of(Attribute.ADDRESS, address),
        Attribute.of(Attribute.BYTES, 1024));
  }

  private static Script release(Script script, long address) {
    return script.call(30, CallKind.RELEASE, 50 * US, Attribute.of(Attribute.ADDRESS, address));
  }

  private static Script compile(Script script, long hash) {
    return script.call(10, CallKind.COMPILE, 40 * MS, Attribute.of(Attribute.SOURCE_HASH, hash));
  }
}
