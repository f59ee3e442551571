package dev.gpuagent.analysis.findings;

import static dev.gpuagent.analysis.Script.MS;
import static dev.gpuagent.analysis.Script.US;
import static dev.gpuagent.analysis.Script.site;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.analysis.DeviceSummary;
import dev.gpuagent.analysis.Profile;
import dev.gpuagent.analysis.Script;
import dev.gpuagent.analysis.findings.IdleTime.Cause;
import dev.gpuagent.analysis.findings.IdleTime.Reason;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.StackSample;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IdleGapsTest {
  private final Script script = new Script().launch(10, "first", MS).sync(11);

  @Test
  void javaCodeLiesBetweenTwoSites() {
    script.javaCode(30 * MS).launch(12, "second", MS);

    assertLongest(new Reason(Cause.JAVA_CODE, site(11), null, site(12), false), 30 * MS);
  }

  @Test
  void withoutSamplesTheTimeBetweenTheCallsOfOneNativeMethodIsNativeCode() {
    script
        .repeat(20, (s, i) -> s.launch(12, "k", MS).sync(12).javaCode(5 * MS))
        .launch(12, "k", MS);

    assertThat(script.profile().idle().get(0).reason())
        .isEqualTo(new Reason(Cause.NATIVE_CODE, site(12), null, site(12), false));
    assertThat(script.profile().findings())
        .noneMatch(finding -> finding.advice().contains("Make this code faster"));
  }

  @Test
  void aFrameworksJavaThreadIsNotTheUsersToChange() {
    Frame entry = new Frame("ai.djl.serving.Worker.run", "Worker.java", 3, Frame.Origin.LIBRARY);
    Script serving =
        new Script()
            .withPaths(
                line ->
                    new CallPath(
                        List.of(
                            new Frame(
                                "ai.djl.Engine.step", "Engine.java", line, Frame.Origin.LIBRARY),
                            entry)))
            .repeat(30, (s, i) -> s.launch(10, "k", MS).sync(11).javaCode(5 * MS));

    assertThat(serving.profile().findings())
        .isNotEmpty()
        .allMatch(finding -> finding.advice().contains(entry.function()));
  }

  @Test
  void aPauseIsTakenOutOfTheJavaCodeAroundIt() {
    script.javaCode(2 * MS).collectGarbage(30 * MS).javaCode(3 * MS).launch(12, "second", MS);

    assertLongest(new Reason(Cause.GC_PAUSE, site(11), null, site(12), false), 30 * MS);
    assertThat(script.profile().idle().get(1).nanoseconds()).isEqualTo(5 * MS);
  }

  @Test
  void aLongSleepSaysNothingOfTheShortPiecesBetweenTheSameLines() {
    script
        .sleep(900 * MS)
        .repeat(100, (s, i) -> s.launch(10, "k", MS).sync(11).javaCode(MS / 2))
        .launch(10, "k", MS);

    assertThat(figures(script.profile().idle()))
        .startsWith(
            List.of(
                new Reason(Cause.WAITING_FOR_WORK, site(11), null, site(10), false), 900 * MS, 1L),
            List.of(new Reason(Cause.JAVA_CODE, site(11), null, site(10), false), 50 * MS, 100L));
  }

  @Test
  void aThreadThatTakesOverUnwatchedWasWaitingForWork() {
    script.javaCode(30 * MS).onThread(2).launch(12, "second", MS);

    assertThat(script.profile().idle().get(0).reason().cause()).isEqualTo(Cause.WAITING_FOR_WORK);
    assertThat(script.profile().findings()).isEmpty();
  }

  @Test
  void aNewThreadIsChargedOnlyTheTimeInWhichItWasSeenRunning() {
    script
        .javaCode(60 * MS)
        .onThread(2)
        .sampled(30 * MS, StackSample.State.RUNNING, Script.path(5))
        .launch(12, "second", MS);
    assertThat(script.profile().idle())
        .extracting(idle -> idle.reason().cause(), IdleTime::nanoseconds)
        .startsWith(tuple(Cause.WAITING_FOR_WORK, 60 * MS + US), tuple(Cause.JAVA_CODE, 30 * MS));
  }

  @Test
  void aGapWithASleepAndWorkCountsForBoth() {
    script.repeat(
        60,
        (s, i) ->
            s.sleep(20 * MS)
                .sampled(30 * MS, StackSample.State.RUNNING, Script.path(5))
                .launch(10, "k", MS)
                .sync(11));
    assertThat(script.profile().idle())
        .extracting(idle -> idle.reason().cause(), IdleTime::count)
        .startsWith(tuple(Cause.JAVA_CODE, 60L), tuple(Cause.WAITING_FOR_WORK, 60L));
  }

  @Test
  void startUpCountsWhicheverThreadCompiled() {
    Script slow = new Script().call(20, CallKind.COMPILE, 900 * MS).onThread(2).launch(12, "k", MS);

    assertThat(figures(slow.profile().idle()).get(0))
        .isEqualTo(
            List.of(new Reason(Cause.COMPILING, site(20), "compile", null, true), 900 * MS, 1L));
    assertThat(slow.profile().findings())
        .extracting(Finding::costNs, Finding::minor)
        .containsExactly(tuple(900 * MS, false));
  }

  @Test
  void compiling() {
    script.call(20, CallKind.COMPILE, 30 * MS).launch(12, "second", MS);

    assertLongest(new Reason(Cause.COMPILING, site(20), "compile", null, false), 30 * MS);
  }

  @Test
  void aBlockingCall() {
    script.call(20, CallKind.ALLOCATE, 30 * MS).launch(12, "second", MS);

    assertLongest(new Reason(Cause.BLOCKING_CALL, site(20), "allocate", null, false), 30 * MS);
  }

  @Test
  void theDelayAfterALaunch() {
    script.launch(12, "second", MS);

    assertLongest(new Reason(Cause.LAUNCH_DELAY, site(12), "launch", null, false), 5 * US);
  }

  @Test
  void theGapBeforeUnattributedWorkHasNoKnownCause() {
    script.javaCode(30 * MS).unattributed("second", MS);

    assertLongest(new Reason(Cause.UNKNOWN, null, null, null, false), 30 * MS + 6 * US);
  }

  @Test
  void theCausesAddUpToTheIdleTimeInWhateverOrderEventsCome() {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      int line = random.nextInt(5);
      long durationNs = random.nextLong(MS);
      switch (random.nextInt(6)) {
        case 0 -> script.sync(line);
        case 1 -> script.collectGarbage(durationNs);
        case 2 -> script.call(line, CallKind.COMPILE, durationNs);
        case 3 ->
            script.sampled(durationNs, StackSample.State.values()[line % 3], Script.path(line));
        default -> script.launch(line, "k", durationNs);
      }
    }
    List<IdleTime> inOrder = script.profile().idle();
    Collections.shuffle(script.events.subList(1, script.events.size()), random);
    Profile shuffled = script.profile();

    DeviceSummary device = shuffled.devices().get(0);
    assertThat(shuffled.idle().stream().mapToLong(IdleTime::nanoseconds).sum())
        .isEqualTo(device.spanNs() - device.busyNs() + 5 * US);
    assertThat(shuffled.idle())
        .allMatch(
            idle ->
                idle.stacks().values().stream().mapToLong(Long::longValue).sum()
                    == idle.nanoseconds());
    assertThat(shuffled.findings().stream().mapToLong(Finding::costNs).sum())
        .isBetween(1L, shuffled.idleNs());
    assertThat(figures(shuffled.idle())).containsExactlyInAnyOrderElementsOf(figures(inOrder));
  }

  private void assertLongest(Reason reason, long nanoseconds) {
    assertThat(
            figures(
                    script.profile().idle().stream()
                        .filter(idle -> !idle.reason().startUp())
                        .toList())
                .get(0))
        .isEqualTo(List.of(reason, nanoseconds, 1L));
  }

  private static List<List<?>> figures(List<IdleTime> times) {
    return times.stream()
        .<List<?>>map(idle -> List.of(idle.reason(), idle.nanoseconds(), idle.count()))
        .toList();
  }
}
