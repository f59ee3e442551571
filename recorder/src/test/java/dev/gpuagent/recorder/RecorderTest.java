package dev.gpuagent.recorder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Frame;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.Histogram;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimelineGap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecorderTest {
  @Test
  void threadsThatFindTheirRingFullDoTheWorkThemselves() throws Exception {
    Rig rig = new Rig(Budget.MIN_BYTES, true);
    Callable<Object> flood =
        () -> {
          for (int i = 1; i <= 20_000; i++) {
            rig.recorder.post(rig.launch(Rig.path(7, 1), "add", 1000L * i, i));
          }
          return null;
        };
    ExecutorService pool = Executors.newFixedThreadPool(4);
    pool.invokeAll(Collections.nCopies(4, flood));
    pool.shutdown();

    List<Long> truth = List.of(80_000L, 4 * (20_000L * 20_001 / 2), 8 * 80_000L);
    List<Event> trace = rig.trace();
    assertThat(Rig.sums(rig.summary())).isEqualTo(truth);
    assertThat(Rig.sums(trace)).isEqualTo(truth);
    long omitted = Rig.only(TimelineGap.class, trace).mapToLong(TimelineGap::operations).sum();
    assertThat(omitted)
        .isGreaterThan(70_000)
        .isEqualTo(80_000 - Rig.only(Call.class, trace).count());
    assertThat(Rig.only(CallTotals.class, trace).mapToLong(CallTotals::hostNs).sum())
        .isEqualTo(7 * omitted);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void pausesCallTheirReaderInTimeAndAreCountedIfItStaysAway(boolean comes) {
    Rig rig = new Rig(Budget.MIN_BYTES, false);
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      rig.recorder.offer(new GcPause("G1", i, i + 1));
      if (comes && rig.recorder.summary.isFillingUp()) {
        rig.recorder.summary.take(events::add);
      }
    }
    events.addAll(rig.summary());

    long kept = Rig.only(GcPause.class, events).count();
    assertThat(kept == 500).isEqualTo(comes);
    assertThat(Rig.only(Loss.class, events).mapToLong(Loss::count).sum()).isEqualTo(500 - kept);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void totalsAddUpHoweverManyKeysComeWhileNoOneReads(long seed) {
    Rig rig = new Rig(Budget.MIN_BYTES, false);
    Random random = new Random(seed);
    long nanoseconds = 0;
    for (int i = 0; i < 30_000; i++) {
      long duration = random.nextInt(1_000_000);
      nanoseconds += duration;
      rig.recorder.post(
          rig.launch(
              Rig.path(random.nextInt(2000), i),
              "k" + random.nextInt(3000),
              5_000_000L * i,
              duration));
    }
    List<Event> summary = rig.summary();
    assertThat(Rig.sums(summary))
        .containsExactly(30_000L, nanoseconds, 8 * 30_000L)
        .isEqualTo(Rig.sums(rig.trace()));
    assertThat(summary).hasSizeLessThan(400);
    assertThat(Rig.only(OperationTotals.class, summary).map(totals -> totals.key().path().frames()))
        .contains(List.of(Frame.OTHERS));
    assertThat(
            Rig.only(DeviceBusy.class, summary)
                .flatMap(busy -> busy.stretches().stream())
                .mapToLong(Stretch::busyNs)
                .sum())
        .isEqualTo(nanoseconds);
  }

  @Test
  void thousandsOfLinesStayExactWhileNoOneReads() {
    Rig rig = new Rig(Budget.DEFAULT_BYTES, false);
    Random random = new Random(1);
    for (int i = 0; i < 50_000; i++) {
      rig.recorder.post(
          rig.launch(Rig.path(100 + i % 2500, 0), "add", 1000L * i, random.nextInt(100_000)));
    }
    Map<Frame, Long> counts = new HashMap<>();
    Rig.only(OperationTotals.class, rig.trace())
        .forEach(
            totals -> counts.merge(totals.key().path().frames().get(0), totals.count(), Long::sum));
    assertThat(counts.values()).hasSize(2500).containsOnly(20L);
  }

  @Test
  void stacksFoldIntoTheirCallSiteAndThenIntoTheOthers() {
    PathTable table = new Rig(Budget.MIN_BYTES, true).recorder.symbols.paths;
    int first = table.idOf(Rig.path(7, 0));
    int last = 0;
    for (int i = 1; i < 100_000; i++) {
      last = table.idOf(Rig.path(7, i));
    }
    assertThat(table.get(first)).isEqualTo(Rig.path(7, 0));
    assertThat(table.idOf(Rig.path(7, 0))).isEqualTo(first);
    assertThat(table.get(last).frames()).containsExactly(Rig.frame(7), Frame.OTHER_STACKS);
    assertThat(table.get(table.idOf(Rig.path(77, 0))).frames())
        .containsExactly(Rig.frame(77), Frame.OTHER_STACKS);
    for (int line = 100; line < 10_000; line++) {
      last = table.idOf(Rig.path(line, 0));
    }
    assertThat(table.get(last).frames()).containsExactly(Frame.OTHERS);
  }

  @Test
  void aHistogramKeepsTheExtremesAndEightBitsOfTheRest() {
    Histogram histogram = new Histogram(Distribution.BITS);
    LongStream.of(3, 255, 1000, 1001, 1004, 1_000_001).forEach(time -> histogram.add(time));
    assertThat(histogram.toDistribution())
        .isEqualTo(
            new Distribution(
                3,
                1_000_001,
                List.of(
                    new Distribution.Bucket(3, 1),
                    new Distribution.Bucket(255, 1),
                    new Distribution.Bucket(1000, 2),
                    new Distribution.Bucket(1004, 1),
                    new Distribution.Bucket(999_424, 1))));
  }

  @Test
  void aStopwatchHasNoTimeOnceWorkIsDropped() {
    Rig rig = new Rig(Budget.MIN_BYTES, true);
    Stopwatch stopwatch = new Stopwatch(Set.of());
    rig.recorder.start(stopwatch);
    rig.recorder.post(rig.launch(Rig.path(7, 0), "add", stopwatch.startNs() + 100, 42));
    rig.work();
    assertThat(stopwatch.deviceNs()).hasValue(42);
    rig.recorder.losses.add(Loss.Kind.DROPPED, "a reason", 1);
    rig.work();
    assertThat(stopwatch.deviceNs()).isEmpty();
  }

  /** More than the timeline's reader remembers, so that they push each other out. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void eachOfManyRecurringCallsKeepsItsLineItsKernelAndItsTime(long seed) {
    Rig rig = new Rig(Budget.DEFAULT_BYTES, true);
    Random random = new Random(seed);
    List<String> posted = new ArrayList<>();
    for (int i = 1; i <= 5000; i++) {
      int line = 1 + random.nextInt(40);
      String kernel = "k" + (char) ('a' + random.nextInt(20));
      rig.recorder.post(rig.launch(Rig.path(line, 1), kernel, 10_000L * i, i));
      posted.add(line + kernel + i);
    }

    assertThat(Rig.only(Call.class, rig.trace()))
        .extracting(
            call ->
                call.caller().path().frames().get(0).line()
                    + call.operations().get(0).work().name()
                    + call.operations().get(0).durationNs())
        .isEqualTo(posted);
  }

  @Test
  void aSamplerThatRestsIsWokenByTheNextCall() throws Exception {
    Rig rig = new Rig(Budget.MIN_BYTES, false);
    Feeders feeders = rig.recorder.feeders;
    assertThat(feeders.await(1000)).isFalse();
    FutureTask<Boolean> rest = new FutureTask<>(() -> feeders.await(Long.MAX_VALUE));
    Thread sampler = new Thread(rest);
    sampler.start();
    while (sampler.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    feeders.note(7);

    assertThat(rest.get(1, TimeUnit.MINUTES)).isTrue();
    assertThat(feeders.await(Long.MAX_VALUE)).as("before it has taken the call").isTrue();
  }

  @Test
  void aSamplerDoesNotBeginToRestAfterTheEnd() {
    Feeders feeders = new Rig(Budget.MIN_BYTES, false).recorder.feeders;
    feeders.end();

    assertThat(
            assertTimeoutPreemptively(Duration.ofMinutes(1), () -> feeders.await(Long.MAX_VALUE)))
        .isFalse();
  }

  @Test
  void whoeverWasToldOfAQuietTimeHearsOfItsEndOnce() {
    PollInterval interval = new PollInterval(() -> false);
    AtomicInteger ends = new AtomicInteger();
    interval.afterQuiet = ends::incrementAndGet;
    interval.activeNs -= 4_000_000_000L;
    assertThat(interval.isQuiet()).as("before a step has seen it").isFalse();
    interval.endStep(false);
    assertThat(interval.isQuiet()).isTrue();

    interval.noteActivity();
    assertThat(interval.isQuiet()).isFalse();
    assertThat(ends).hasValue(0);
    interval.endStep(false);
    interval.endStep(true);
    assertThat(ends).hasValue(1);
  }

  @Test
  void theSharesAddUpToTheBudget() {
    assertThat(Arrays.stream(Budget.Share.values()).mapToLong(s -> s.of(48 << 20)).sum())
        .isEqualTo(48 << 20);
  }
}
