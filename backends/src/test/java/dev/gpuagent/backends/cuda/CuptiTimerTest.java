package dev.gpuagent.backends.cuda;

import static dev.gpuagent.backends.cuda.FakeCupti.kernel;
import static dev.gpuagent.backends.cuda.Outcomes.SPOILT;
import static dev.gpuagent.backends.cuda.Outcomes.UNATTRIBUTED;
import static dev.gpuagent.backends.cuda.Outcomes.instanceTimes;
import static dev.gpuagent.backends.cuda.Outcomes.lost;
import static dev.gpuagent.backends.cuda.Outcomes.timedByLine;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.backends.cuda.Activities.Allocation;
import dev.gpuagent.backends.cuda.Activities.Link;
import dev.gpuagent.backends.cuda.Activities.Run;
import dev.gpuagent.backends.cuda.Activities.Wait;
import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.OpenInstance;
import dev.gpuagent.recorder.OwnThreads;
import dev.gpuagent.recorder.Recorder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CuptiTimerTest {
  private final FakeCupti cupti = new FakeCupti(Budget.MIN_BYTES);
  private final Recorder recorder = cupti.recorder;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void joinsCallsLinksAndOperationsInAnyOrder(long seed) {
    Random random = new Random(seed);
    List<Consumer<Activities>> steps = new ArrayList<>();
    for (int i = 1; i <= 300; i++) {
      int id = i;
      int line = i % 4;
      FlatRecord call =
          cupti.call(line, line == 0 ? CallKind.LIBRARY : CallKind.LAUNCH, line == 1 ? 0 : id);
      if (line == 1) {
        steps.add(buffer -> cupti.timer.post(call, id));
      } else if (line != 3) {
        steps.add(buffer -> recorder.post(call));
        steps.add(buffer -> buffer.links.add(new Link(id, id)));
      }
      steps.addAll(Collections.nCopies(line == 0 ? 3 : 1, buffer -> buffer.runs.add(kernel(id))));
    }
    Collections.shuffle(steps, random);
    // While one buffer is out, no record counts as late.
    Activities heldBack = cupti.request();
    for (Consumer<Activities> step : steps) {
      Activities buffer = cupti.request();
      step.accept(buffer);
      cupti.giveBack(buffer);
      if (random.nextInt(20) == 0) {
        recorder.lendHand();
      }
    }
    cupti.giveBack(heldBack);

    assertThat(timedByLine(cupti.close()))
        .isEqualTo(Map.of(0, 225L, 1, 75L, 2, 75L, UNATTRIBUTED, 75L));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void workBeyondTheBudgetIsCountedOnceAndOnItsLine(boolean isNative) {
    int room = recorder.sink.room();
    List<Activities> heldBack = new ArrayList<>();
    for (int id = 1; id <= 20_000; id++) {
      if (id % 200 == 1) {
        heldBack.add(cupti.request());
      }
      Activities buffer = heldBack.get(heldBack.size() - 1);
      buffer.runs.add(kernel(id));
      if (isNative) {
        cupti.timer.post(cupti.call(7, CallKind.LAUNCH, 0), id);
      } else {
        buffer.links.add(new Link(id, id));
        recorder.post(cupti.call(7, CallKind.LAUNCH, id));
      }
    }
    recorder.lendHand();
    heldBack.forEach(cupti::giveBack);

    List<Event> events = cupti.close();
    assertThat(timedByLine(events)).isEqualTo(Map.of(7, (long) room));
    assertThat(lost(events))
        .isEqualTo(Map.of("UNTIMED 7 " + DeviceTimer.CROWDED_OUT, 20_000L - room));
    assertThat(recorder.faultLosses("a fault", 20_000)).hasSize(1);
  }

  @Test
  void operationsWaitForNativeCallsThatAreStillToBePosted() {
    recorder.postedUntil(System.nanoTime());
    for (int id = 1; id <= 5000; id += 100) {
      Activities buffer = cupti.request();
      IntStream.range(id, id + 100).forEach(each -> buffer.runs.add(kernel(each)));
      cupti.giveBack(buffer);
    }
    recorder.hurryUntil(() -> false, System.nanoTime() + 200_000_000);
    for (int id = 1; id <= 5000; id++) {
      cupti.timer.post(cupti.call(7, CallKind.LAUNCH, 0), id);
    }

    assertThat(timedByLine(cupti.close())).isEqualTo(Map.of(7, 5000L));
  }

  @Test
  void aCallThatHasNotReturnedHasItsOperationsAtOnce() {
    FlatRecord call = cupti.call(7, CallKind.LIBRARY, 1);
    call.form = FlatRecord.Form.OPEN_CALL;
    recorder.post(call);
    Activities buffer = cupti.request();
    buffer.links.addAll(List.of(new Link(1, 1), new Link(1, 2)));
    buffer.runs.addAll(List.of(kernel(1), kernel(2)));
    cupti.giveBack(buffer);
    recorder.lendHand();

    assertThat(recorder.sink.operations()).isEqualTo(2);
    assertThat(timedByLine(cupti.close())).isEqualTo(Map.of(7, 2L));
  }

  @Test
  void aLargeGraphKeepsAllItsKernelsAmongManyCallsWithoutWork() {
    FakeCupti large = new FakeCupti(Budget.DEFAULT_BYTES);
    Activities heldBack = large.request();
    large.timer.post(large.call(7, CallKind.LIBRARY, 0), 1);
    IntStream.range(2, 6000)
        .forEach(id -> large.timer.post(large.call(8, CallKind.ALLOCATE, 0), id));
    large.recorder.hurryUntil(() -> false, System.nanoTime() + 20_000_000);
    for (int i = 0; i < 10; i++) {
      Activities buffer = large.request();
      buffer.runs.addAll(Collections.nCopies(500, kernel(1)));
      large.giveBack(buffer);
    }
    large.giveBack(heldBack);
    assertThat(timedByLine(large.close())).isEqualTo(Map.of(7, 5000L));
  }

  @Test
  void aGraphThatOutgrowsTheBudgetBeforeItsLinkIsAFaultAndItsInstanceHasNoTime() {
    cupti.endInInstance(cupti.call(7, CallKind.LIBRARY, 1));
    for (int i = 0; i < 20; i++) {
      Activities buffer = cupti.request();
      buffer.runs.addAll(Collections.nCopies(500, kernel(1)));
      buffer.links.addAll(i < 19 ? List.of() : List.of(new Link(1, 1)));
      cupti.giveBack(buffer);
    }

    List<Event> events = cupti.close();
    Map<Integer, Long> counts = timedByLine(events);
    assertThat(counts.get(7) + counts.get(UNATTRIBUTED)).isEqualTo(10_000);
    assertThat(lost(events)).isEqualTo(Map.of("FAULT -1 " + Join.PARTED, 1L, SPOILT, 1L));
  }

  @Test
  void aKernelWaitsForItsLinkWhereTheOthersLeaveItRoom() {
    Activities heldBack = cupti.request();
    Activities early = cupti.request();
    early.runs.add(kernel(1));
    cupti.giveBack(early);
    recorder.hurryUntil(() -> false, System.nanoTime() + Join.GRACE_NS);
    List<Activities> full = List.of(cupti.request(), cupti.request());
    for (int id = 2; id < 1202; id++) {
      cupti.timer.post(cupti.call(8, CallKind.LAUNCH, 0), id);
      full.get(id / 602).runs.add(kernel(id));
    }
    full.forEach(cupti::giveBack);
    recorder.hurryUntil(() -> recorder.sink.waiting() == 0, System.nanoTime() + Join.GRACE_NS);
    cupti.timer.end(cupti.call(7, CallKind.LAUNCH, 1));
    heldBack.links.add(new Link(1, 1));
    cupti.giveBack(heldBack);

    assertThat(timedByLine(cupti.close())).isEqualTo(Map.of(7, 1L, 8, 1200L));
  }

  @Test
  void workThatComesAfterItsCallIsForgottenIsAFault() {
    for (int id = 1; id <= 1000; id++) {
      recorder.post(cupti.call(7, CallKind.LIBRARY, id));
    }
    recorder.lendHand();
    recorder.hurryUntil(() -> recorder.sink.waiting() == 0, Long.MAX_VALUE);
    Activities late = cupti.request();
    late.links.addAll(List.of(new Link(1, 1), new Link(1000, 1000)));
    late.runs.addAll(List.of(kernel(1), kernel(1000), kernel(5000)));
    cupti.giveBack(late);

    List<Event> events = cupti.close();
    assertThat(timedByLine(events)).isEqualTo(Map.of(7, 1L, UNATTRIBUTED, 2L));
    assertThat(lost(events)).isEqualTo(Map.of("FAULT -1 " + Join.PARTED, 1L));
  }

  @Test
  void workWithoutACallIsLeftOutIfItStartsAfterAStop() {
    Activities buffer = cupti.request();
    buffer.runs.add(kernel(1));
    cupti.timer.end(cupti.call(6, CallKind.LAUNCH, 2));
    recorder.sink.cutOffNs = System.nanoTime();
    OwnThreads.pause(5_000_000);
    buffer.runs.add(kernel(3));
    cupti.giveKernel(buffer, 2);

    assertThat(timedByLine(cupti.close())).isEqualTo(Map.of(UNATTRIBUTED, 1L, 6, 1L));
    assertThat(recorder.faultLosses("a fault", 2)).hasSize(1);
  }

  @Test
  void aCallThatOutlastsTheStopBringsNoOtherWorkIn() {
    FlatRecord call = cupti.call(6, CallKind.LAUNCH, 2);
    recorder.sink.cutOffNs = System.nanoTime();
    OwnThreads.pause(5_000_000);
    call.endNs = System.nanoTime();
    cupti.timer.end(call);
    Activities buffer = cupti.request();
    buffer.runs.add(kernel(1));
    cupti.giveKernel(buffer, 2);

    assertThat(timedByLine(cupti.close())).isEqualTo(Map.of(6, 1L));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void workFromBeforeACallThatWasSeenIsKeptHoweverLateItStarts(boolean isNative) {
    FlatRecord call = cupti.call(6, CallKind.LAUNCH, isNative ? 0 : 3);
    cupti.timer.post(call, isNative ? 3 : 0);
    recorder.sink.cutOffNs = System.nanoTime();
    OwnThreads.pause(5_000_000);
    Activities buffer = cupti.request();
    buffer.runs.addAll(List.of(kernel(1), kernel(3), kernel(4)));
    buffer.links.addAll(isNative ? List.of() : List.of(new Link(3, 3)));
    cupti.giveBack(buffer);

    assertThat(timedByLine(cupti.close())).isEqualTo(Map.of(UNATTRIBUTED, 1L, 6, 1L));
  }

  @Test
  void workWithoutTimesIsCountedAfterAStopUnlessItIsUnfinished() {
    recorder.sink.cutOffNs = System.nanoTime();
    Activities buffer = cupti.request();
    buffer.runs.add(new Run(1, 0, 0, "add"));
    buffer.runs.add(new Run(2, System.nanoTime(), 0, "add"));
    cupti.giveBack(buffer);

    assertThat(lost(cupti.close())).isEqualTo(Map.of("UNTIMED -1 CUPTI gave no timestamps", 1L));
  }

  @Test
  void memoryIsAddedUpInTheOrderOfItsChanges() {
    long startNs = System.nanoTime();
    Activities slow = cupti.request();
    Activities quick = cupti.request();
    slow.allocations.add(new Allocation(false, false, 0, 0, 1, 10, startNs + 100_000));
    quick.allocations.add(new Allocation(false, false, 0, 0, 2, 20, startNs + 200_000));
    quick.allocations.add(new Allocation(true, false, 0, 0, 1, 10, startNs + 300_000));
    slow.allocations.add(new Allocation(false, false, 0, 0, 3, 40, startNs + 400_000));
    cupti.gone.add(3L);
    cupti.timer.contextEnded(startNs + 2_000_000);
    cupti.giveBack(quick);
    recorder.hurryUntil(() -> false, startNs + 200_000_000);
    cupti.giveBack(slow);

    assertThat(cupti.close())
        .filteredOn(MemoryLevel.class::isInstance)
        .extracting(level -> ((MemoryLevel) level).bytes())
        .containsExactly(10L, 30L, 20L, 60L, 20L);
  }

  @Test
  void aKernelIsWaitedForThoughAllBuffersAreBack() {
    FlatRecord call = cupti.call(6, CallKind.LAUNCH, 1);
    cupti.endInInstance(call);
    recorder.hurryUntil(() -> false, call.endNs + 400_000_000);
    assertThat(cupti.timer.isSettled(call.endNs)).isFalse();
    cupti.giveKernel(cupti.request(), 1);

    assertThat(instanceTimes(cupti.close())).containsExactly(5L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dropped", "unreadable", "unattributed", "crowded"})
  void aKernelIsNotWaitedForIfItIs(String how) {
    FlatRecord call = cupti.call(6, CallKind.LAUNCH, 1);
    cupti.timer.end(call);
    Activities buffer = cupti.request();
    switch (how) {
      case "dropped" -> cupti.dropped = 1;
      case "unreadable" -> buffer.whole = false;
      case "crowded" ->
          IntStream.range(2, recorder.sink.room())
              .forEach(id -> cupti.timer.end(cupti.call(7, CallKind.LAUNCH, id)));
      default -> buffer.runs.add(kernel(1));
    }
    cupti.giveBack(buffer);
    if (how.equals("unattributed")) {
      recorder.hurryUntil(() -> recorder.sink.operations() == 1, Long.MAX_VALUE);
      Activities link = cupti.request();
      link.links.add(new Link(1, 1));
      cupti.giveBack(link);
    }

    assertThat(
            recorder.hurryUntil(
                () -> cupti.timer.isSettled(call.endNs), call.endNs + 4_900_000_000L))
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lateWorkIsNoFaultIfItsInstanceIsStillOpenOrGetsNoTime(boolean spoilt) {
    FlatRecord call = cupti.call(6, CallKind.COPY, 1);
    OpenInstance instance = recorder.sink.instances.open("step", "1", call.startNs, null);
    call.instance = instance.number;
    recorder.sink.instances.spoil(spoilt ? instance.number : 0);
    cupti.timer.end(call);
    recorder.hurryUntil(() -> recorder.sink.waiting() == 0, Long.MAX_VALUE);
    cupti.giveKernel(cupti.request(), 1);
    recorder.lendHand();
    instance.release();

    assertThat(lost(cupti.close())).isEqualTo(spoilt ? Map.of(SPOILT, 1L) : Map.of());
  }

  @Test
  void aKernelThatNeverComesCostsItsInstanceItsTime() {
    cupti.endInInstance(cupti.call(6, CallKind.LAUNCH, 1));

    assertThat(lost(cupti.close())).isEqualTo(Map.of(SPOILT, 1L));
  }

  @ParameterizedTest
  @EnumSource(names = {"COPY", "LIBRARY", "ALLOCATE"})
  void workThatComesAfterItsInstanceHasEndedIsAFault(CallKind kind) {
    cupti.endInInstance(cupti.call(6, kind, 1));
    recorder.hurryUntil(() -> recorder.sink.waiting() == 0, Long.MAX_VALUE);
    recorder.lendHand();
    cupti.giveKernel(cupti.request(), 1);

    List<Event> events = cupti.close();
    assertThat(timedByLine(events)).isEqualTo(Map.of(6, 1L));
    assertThat(lost(events)).isEqualTo(Map.of("FAULT -1 " + Join.AFTER_INSTANCE, 1L));
  }

  @Test
  void droppedRecordsAreCountedOnTheLinesThatLackThem() {
    recorder.post(cupti.call(7, CallKind.LAUNCH, 1));
    recorder.post(cupti.call(8, CallKind.WAIT, 2));
    cupti.dropped = 3;

    assertThat(lost(cupti.close()))
        .isEqualTo(
            Map.of(
                "DROPPED 7 CUPTI dropped the records",
                1L,
                "DROPPED -1 CUPTI dropped the records",
                2L));
    assertThat(recorder.faultLosses("a fault", 3)).hasSize(1);
  }

  @Test
  void aLaunchThatFindsNoRoomAndLosesItsRecordIsCountedOnce() {
    int launches = recorder.sink.room() + 50;
    Activities heldBack = cupti.request();
    for (int id = 1; id <= launches; id++) {
      recorder.post(cupti.call(7, CallKind.LAUNCH, id));
    }
    recorder.lendHand();
    cupti.dropped = launches;
    cupti.giveBack(heldBack);

    assertThat(lost(cupti.close()))
        .isEqualTo(
            Map.of(
                "DROPPED 7 CUPTI dropped the records",
                launches - 50L,
                "UNTIMED 7 " + DeviceTimer.CROWDED_OUT,
                50L));
    assertThat(recorder.faultLosses("a fault", launches)).hasSize(1);
  }

  @Test
  void yieldsToAnotherClientAndCountsWhatThatCost() {
    recorder.post(cupti.call(7, CallKind.LAUNCH, 1));
    cupti.request();
    cupti.takenOver = true;
    while (cupti.said.isEmpty()) {
      recorder.lendHand();
    }

    assertThat(cupti.said).containsExactly(CuptiProcess.OTHER_CLIENT);
    assertThat(lost(cupti.close())).isEqualTo(Map.of("UNTIMED 7 " + Join.YIELDED, 1L));
  }

  @Test
  void cuptiIsLeftAloneOnceNoCallWaits() {
    cupti.timer.end(cupti.call(7, CallKind.LAUNCH, 1));
    cupti.giveKernel(cupti.request(), 1);
    recorder.hurryUntil(() -> recorder.sink.operations() == 1, Long.MAX_VALUE);
    cupti.pings = 0;
    recorder.hurryUntil(() -> false, System.nanoTime() + 300_000_000);

    assertThat(cupti.pings).isZero();
    assertThat(cupti.timer.isBusy()).isFalse();
  }

  /** A wait's own length says as much. */
  @Test
  void onlyACallThatIsNoWaitTellsHowLongItWaited() {
    cupti.timer.end(cupti.call(7, CallKind.WAIT, 1));
    cupti.timer.end(cupti.call(8, CallKind.LIBRARY, 2));
    Activities buffer = cupti.request();
    buffer.links.addAll(List.of(new Link(1, 1), new Link(2, 2)));
    buffer.waits.addAll(List.of(new Wait(1, 30), new Wait(2, 40), new Wait(2, 5)));
    cupti.giveBack(buffer);

    assertThat(cupti.close())
        .filteredOn(Call.class::isInstance)
        .extracting(call -> ((Call) call).attributes())
        .containsExactlyInAnyOrder(List.of(), List.of(Attribute.of(Attribute.SYNCHRONIZING, 45)));
  }
}
