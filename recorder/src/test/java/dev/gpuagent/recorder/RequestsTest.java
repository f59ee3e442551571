package dev.gpuagent.recorder;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.RootSpan;
import dev.gpuagent.model.SpanWork;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests whose names come late. Their times lie ahead, unless a test is about their age. */
class RequestsTest {
  private static final long SECOND_NS = 1_000_000_000;

  private final Rig rig = new Rig(Budget.MIN_BYTES, true);
  private final RecordSink sink = rig.recorder.sink;
  private long clockNs = System.nanoTime() + 3600 * SECOND_NS;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void allWorkIsUnderItsFinalNameAndInItsOrder(int seed) {
    Random random = new Random(seed);
    List<Request> open = new ArrayList<>();
    Map<String, Long> expected = new HashMap<>();
    List<Event> trace = new ArrayList<>();
    for (int step = 0; step < 3000 || !open.isEmpty(); step++) {
      if (step < 3000 && open.size() < 10) {
        open.add(new Request("GET", clockNs));
      }
      Request one = open.get(random.nextInt(open.size()));
      if (random.nextInt(8) > 0) {
        one.launch(1);
        sink.add(rig.launch(Rig.path(1, 0), "outside", clockNs += 100, 1));
        expected.merge("null", 1L, Long::sum);
      } else {
        String name = "GET /" + random.nextInt(5);
        expected.merge(RangePaths.of(null, name) + "/step", one.launches, Long::sum);
        one.end(name);
        open.remove(one);
        trace.addAll(rig.trace());
      }
    }

    assertThat(Rig.only(Call.class, trace).mapToLong(Call::startNs).toArray()).isSorted();
    assertThat(
            Rig.only(Call.class, trace)
                .collect(groupingBy(call -> "" + call.caller().range(), summingLong(call -> 1))))
        .isEqualTo(expected);
    assertThat(byRange(rig.summary())).isEqualTo(expected);
  }

  @Test
  void othersMakeWayBeforeAnUnsureNameIsUsed() {
    Request slow = new Request("GET", clockNs).launch(100);
    for (int i = 0; i < 1000; i++) {
      new Request("GET", clockNs).launch(10).end("quick");
      rig.recorder.lendHand();
    }
    slow.end("slow");

    List<Event> summary = rig.summary();
    assertThat(byRange(summary)).isEqualTo(Map.of("slow/step", 100L, "quick/step", 10_000L));
    assertThat(Rig.only(Loss.class, summary)).isEmpty();
  }

  @Test
  void withoutRoomItsRecordsWaitAsTotals() {
    new Request("early", clockNs).launch(5000).end("late");
    linger();

    List<Event> summary = rig.summary();
    List<Event> trace = rig.trace();
    assertThat(byRange(summary)).isEqualTo(Map.of("late/step", 5000L));
    assertThat(Rig.only(Loss.class, summary)).isEmpty();
    assertThat(
            Rig.only(DeviceBusy.class, summary)
                .flatMap(busy -> busy.stretches().stream())
                .mapToLong(Stretch::busyNs)
                .sum())
        .isEqualTo(5000);
    assertThat(Rig.sums(trace)).containsExactly(5000L, 5000L, 40_000L);
    assertThat(byRange(trace))
        .isEqualTo(
            Map.of(
                "late/step",
                Rig.only(TimelineGap.class, trace).mapToLong(TimelineGap::operations).sum()));
  }

  @Test
  void withoutRoomForThoseNoWorkIsLostAndBothNamesAreTold() {
    List<Request> all =
        Stream.generate(() -> new Request("early", clockNs).launch(1000)).limit(20).toList();
    all.forEach(request -> request.end("late"));
    linger();

    List<Event> summary = rig.summary();
    Map<String, Long> counts = byRange(summary);
    assertThat(counts.get("early/step") + counts.get("late/step")).isEqualTo(20_000);
    assertThat(Rig.only(Loss.class, summary).map(Loss::reason))
        .containsOnly(RequestNames.RENAMED.formatted("late", "early"));
    assertThat(Rig.sums(rig.trace()).get(0)).isEqualTo(20_000);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 600})
  void aSlowOneStepsAsideAndLeavesAGapIfManyPassIt(int passing) {
    Request slow = new Request("GET", clockNs);
    long aheadNs = clockNs;
    clockNs = System.nanoTime() - 2 * SECOND_NS;
    slow.launch(1);
    long endNs = clockNs + 1;
    clockNs = aheadNs;
    new Request("GET", clockNs).launch(passing).end("quick");

    List<Event> before = rig.trace();
    assertThat(byRange(rig.summary())).isEqualTo(Map.of("quick/step", (long) passing));
    assertThat(Rig.only(TimelineGap.class, before))
        .containsExactlyElementsOf(
            passing < 512 ? List.of() : List.of(new TimelineGap(endNs - 11, endNs, 0)));
    slow.end("slow");
    assertThat(byRange(rig.summary())).isEqualTo(Map.of("slow/step", 1L));
  }

  @Test
  void aLongOneIsWaitedForUnlessItsLikeHaveKeptTheirNames() {
    new Request("kept", clockNs).launch(1).end("kept");
    new Request("GET", clockNs).launch(1).end("stream");
    new Request("POST", clockNs).launch(1).end("POST");
    new Request("POST", clockNs).launch(1).end("other");
    rig.summary();
    clockNs = System.nanoTime() - 2 * SECOND_NS;
    List<Request> waited =
        Stream.of("GET", "POST", "unknown")
            .map(name -> new Request(name, clockNs).launch(1))
            .toList();
    new Request("kept", clockNs).launch(1);
    for (String name : List.of("GET", "old")) {
      new Request(name, clockNs - RequestNames.PATIENCE_NS).launch(2);
    }

    assertThat(byRange(rig.summary()))
        .isEqualTo(Map.of("kept/step", 1L, "stream/step", 2L, "old/step", 2L));
    waited.forEach(request -> request.end("new"));
    assertThat(byRange(rig.summary())).isEqualTo(Map.of("new/step", 3L));
  }

  @Test
  void aGuessThatIsWithdrawnIsToldOfLikeAnyOtherName() {
    new Request("GET", clockNs).launch(1).end("long");
    rig.summary();
    Request request = new Request("GET", System.nanoTime() - 2 * RequestNames.PATIENCE_NS);
    request.launch(1);
    new Request("GET", clockNs).launch(1).end("short");
    rig.work();
    request.launch(2).end("long");
    linger();

    List<Event> summary = rig.summary();
    assertThat(byRange(summary))
        .isEqualTo(Map.of("long/step", 1L, "short/step", 1L, "GET/step", 2L));
    assertThat(Rig.only(Loss.class, summary).map(Loss::reason))
        .containsExactly(RequestNames.RENAMED.formatted("long", "GET"));
  }

  @Test
  void whenRoomIsShortOnlyTheOldestStopWaitingForTasks() {
    List<Request> all = new ArrayList<>();
    while (!sink.instances.isFull()) {
      all.add(new Request("GET", clockNs).launch(1));
      all.get(all.size() - 1).end("GET");
    }
    rig.work();

    assertThat(OpenInstance.hold(all.get(all.size() / 3).instance)).isNull();
    assertThat(OpenInstance.hold(all.get(all.size() * 2 / 3).instance)).isNotNull();
  }

  @Test
  void theMemoryOfOthersPassesThatOfASlowOne() {
    Allocations table = rig.recorder.memory.newTable();
    Request slow = new Request("GET", clockNs);
    Request quick = new Request("GET", clockNs);
    quick.end("quick");
    for (int handle = 1; handle <= 20_000; handle++) {
      FlatRecord call = (handle == 1 ? slow : quick).record(clockNs += 100, 0);
      call.note = handle;
      table.allocated(call, rig.queue.device(), MemoryKind.DEVICE);
    }
    rig.recorder.memory.flush();
    slow.end("slow");
    rig.recorder.memory.flush();

    assertThat(
            Rig.only(Holding.class, rig.summary())
                .filter(held -> held.holder().range() != null)
                .collect(
                    toMap(held -> held.holder().range(), held -> held.live().count(), Math::max)))
        .isEqualTo(Map.of("slow", 1L, "slow/step", 1L, "quick", 19_999L, "quick/step", 19_999L));
  }

  @Test
  void aTaskThatBeginsSoonAfterItsEndStillCountsInIt() {
    Request request = new Request("GET", clockNs).launch(1);
    request.end("GET");
    rig.work();
    assertThat(OpenInstance.hold(request.instance)).isNotNull();
    linger();
    request.launch(2).instance.release();
    linger();

    assertThat(OpenInstance.hold(request.instance)).isNull();
    assertThat(Rig.only(RangeInstance.class, rig.summary()))
        .extracting(RangeInstance::gpuNs)
        .containsExactly(3L);
  }

  @Test
  void aTaskThatRecursInAnEndedRequestHoldsUpNoOther() {
    Request scheduler = new Request("schedule", clockNs).launch(1);
    scheduler.end("schedule");
    new Request("other", clockNs).launch(1).end("other");
    rig.work();
    sink.takenUntilNs = System.nanoTime() + 3 * SECOND_NS;
    OpenInstance.hold(scheduler.instance).release();
    scheduler.instance.releasedNs = sink.takenUntilNs;
    sink.endStep(false);

    assertThat(OpenInstance.hold(scheduler.instance)).isNull();
    assertThat(Rig.only(RangeInstance.class, rig.summary()))
        .extracting(RangeInstance::range)
        .containsExactly("other");
  }

  @Test
  void aTaskThatRecursAddsSpansOnlyUntilItsRequestHasEnough() {
    List<SpanWork> sent = new ArrayList<>();
    sink.instances.listener =
        new InstanceListener() {
          @Override
          public void finished(RangeInstance instance, RootSpan root) {}

          @Override
          public void finished(RootSpan root, List<SpanWork> work) {
            sent.addAll(work);
          }

          @Override
          public boolean wantsWork() {
            return true;
          }
        };
    Request request = new Request("GET", clockNs).launch(1);
    request.end("GET");
    for (int run = 0; run < 40; run++) {
      linger();
      OpenInstance task =
          new OpenInstance(RangePaths.UNNAMED, null, clockNs, request.open, List.of());
      sink.instances.admit(task);
      FlatRecord launch = request.record(clockNs += 100, 1);
      launch.instance = task.number;
      sink.add(launch);
      task.release();
    }
    linger();

    assertThat(sent).hasSize(32);
    assertThat(byRange(rig.summary())).isEqualTo(Map.of("GET/step", 41L));
  }

  @Test
  void thoseWhoseScopesAreNeverClosedAreForgottenWithoutALoss() {
    for (int i = 0; i < 1000; i++) {
      Request request = new Request("GET", System.nanoTime() - 60 * SECOND_NS);
      OpenInstance.hold(request.instance);
      request.end("GET");
    }
    while (sink.instances.isFull()) {
      rig.recorder.lendHand();
      LockSupport.parkNanos(10_000_000);
    }

    assertThat(Rig.only(Loss.class, rig.summary())).isEmpty();
  }

  @Test
  void onlyTheRangeOfItsMemoryWaitsForItsName() {
    Request request = new Request("GET", clockNs);
    FlatRecord call = request.record(0, 0);
    call.note = 1;
    rig.recorder.memory.newTable().allocated(call, rig.queue.device(), MemoryKind.DEVICE);
    rig.recorder.memory.flush();
    assertThat(Rig.only(Holding.class, rig.summary()).map(held -> held.holder().scope()))
        .containsExactlyInAnyOrder(Holder.Scope.STACK, Holder.Scope.LINE, Holder.Scope.ALL);
    request.end("final");
    rig.recorder.memory.flush();

    assertThat(Rig.only(Holding.class, rig.summary()).map(held -> held.holder().range()))
        .containsExactlyInAnyOrder("final", "final/step");
  }

  @Test
  void workThatStragglesGetsTheNameButIsInNoInstance() {
    Request request = new Request("GET", clockNs).launch(1);
    request.end("final");
    linger();
    FlatRecord late = request.record(clockNs, 5);
    late.instance = sink.instances.forStragglers(late.instance);
    sink.add(late);

    List<Event> summary = rig.summary();
    assertThat(sink.instances.endedWithout(late.instance)).isFalse();
    assertThat(sink.instances.endedWithout(request.instance.number)).isTrue();
    assertThat(byRange(summary)).isEqualTo(Map.of("final/step", 2L));
    assertThat(Rig.only(RangeInstance.class, summary))
        .extracting(RangeInstance::gpuNs)
        .containsExactly(1L);
  }

  @Test
  void itIsQueuedOnlyWhileNoneOfItsOwnWorkRuns() {
    Request request = new Request("GET", clockNs);
    // Launched at 0, 10 and 1000; running 100 to 150, 170 to 200, and 1005 to 1006.
    long[][] times = {{0, 100, 50}, {10, 170, 30}, {1000, 1005, 1}};
    for (long[] each : times) {
      FlatRecord record = request.record(clockNs + each[1], each[2]);
      record.startNs = clockNs + each[0];
      record.endNs = record.startNs + 7;
      record.blocking = each[0] == 1000;
      sink.add(record);
    }
    FlatRecord wait = request.record(0, 0);
    wait.timed = false;
    wait.callKind = CallKind.WAIT;
    wait.startNs = clockNs + 20;
    wait.endNs = clockNs + 210;
    sink.add(wait);
    request.end("GET");
    linger();

    assertThat(Rig.only(RangeInstance.class, rig.summary()).map(RangeInstance::usage))
        .containsExactly(
            Map.of(Usage.GPU, 81L, Usage.WAIT, 197L, Usage.QUEUED, 125L, Usage.BYTES, 24L));
  }

  @Test
  void oneWithoutCallsLeavesNothingBehind() {
    new Request("GET", clockNs).end("GET /health");
    linger();

    assertThat(rig.trace()).hasSize(1);
  }

  /** Lets the time pass in which a task may still begin. */
  private void linger() {
    rig.work();
    sink.takenUntilNs = System.nanoTime() + 3 * SECOND_NS;
    sink.endStep(false);
  }

  private static Map<String, Long> byRange(List<Event> summary) {
    return Rig.only(OperationTotals.class, summary)
        .collect(
            groupingBy(
                all -> Objects.toString(all.key().range()), summingLong(OperationTotals::count)));
  }

  private final class Request {
    final OpenRequest open;
    final OpenInstance instance;
    long launches;

    Request(String name, long startNs) {
      open = new OpenRequest(new RootSpan("trace", 1, true, null), name, startNs);
      instance = new OpenInstance(RangePaths.UNNAMED, "trace", startNs, open, List.of());
      sink.instances.admit(instance);
    }

    Request launch(int times) {
      LongStream.range(0, times).forEach(i -> sink.add(record(clockNs += 100, 1)));
      launches += times;
      return this;
    }

    FlatRecord record(long startNs, long durationNs) {
      FlatRecord record = rig.launch(Rig.path(7, 0), "add", startNs, durationNs);
      record.range = sink.symbols.ranges.idOf(RangePaths.UNNAMED + "/step");
      record.instance = instance.number;
      return record;
    }

    void end(String name) {
      open.rename(name);
      open.end();
      instance.close();
      instance.release();
    }
  }
}
