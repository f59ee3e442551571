package dev.gpuagent.backends.cuda;

import static dev.gpuagent.backends.cuda.FakeCupti.kernel;
import static dev.gpuagent.backends.cuda.Outcomes.SPOILT;
import static dev.gpuagent.backends.cuda.Outcomes.instanceTimes;
import static dev.gpuagent.backends.cuda.Outcomes.lost;
import static dev.gpuagent.backends.cuda.Outcomes.timedByLine;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Loss;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Recorder;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CapturedLaunchesTest {
  private final FakeCupti cupti = new FakeCupti(Budget.MIN_BYTES);
  private final Recorder recorder = cupti.recorder;

  @Test
  void aGraphIsRememberedLongerThanTheLaunchesThatWereCapturedIntoIt() {
    FakeCupti large = new FakeCupti(Budget.DEFAULT_BYTES);
    large.captures.begin(System.nanoTime());
    IntStream.range(2, 6000).forEach(id -> large.timer.post(large.call(8, CallKind.LAUNCH, 0), id));
    large.captures.end(System.nanoTime());
    large.timer.post(large.call(7, CallKind.LIBRARY, 0), 1);
    Activities first = large.request();
    first.runs.add(kernel(1));
    large.giveBack(first);
    large.recorder.hurryUntil(() -> large.recorder.sink.waiting() == 0, Long.MAX_VALUE);
    Activities late = large.request();
    late.runs.add(kernel(1));
    large.giveBack(late);
    assertThat(timedByLine(large.close())).isEqualTo(Map.of(7, 2L));
  }

  @Test
  void aDroppedRecordIsNoCapturedLaunchsAndCostsAGraphsInstanceItsTime() {
    cupti.captures.begin(System.nanoTime());
    cupti.timer.end(cupti.call(6, CallKind.LAUNCH, 1));
    cupti.captures.end(System.nanoTime());
    cupti.timer.end(cupti.call(8, CallKind.LAUNCH, 2));
    cupti.endInInstance(cupti.call(7, CallKind.LIBRARY, 3));
    cupti.giveKernel(cupti.request(), 3);
    cupti.dropped = 2;

    assertThat(lost(cupti.close()))
        .isEqualTo(
            Map.of(
                "DROPPED 8 CUPTI dropped the records",
                1L,
                "DROPPED -1 CUPTI dropped the records",
                1L,
                SPOILT,
                1L));
  }

  @Test
  void aLaunchBesideACaptureWaitsForItsWork() {
    Activities heldBack = cupti.request();
    cupti.captures.begin(System.nanoTime());
    cupti.endInInstance(cupti.call(6, CallKind.LAUNCH, 1));
    recorder.hurryUntil(() -> false, System.nanoTime() + 600_000_000);
    cupti.giveKernel(heldBack, 1);

    assertThat(instanceTimes(cupti.close())).containsExactly(5L);
  }

  @Test
  void aLaunchBesideACaptureMayLackADroppedRecordSoItsInstanceHasNoTime() {
    cupti.captures.begin(System.nanoTime());
    cupti.endInInstance(cupti.call(6, CallKind.LAUNCH, 1));
    cupti.dropped = 1;

    assertThat(lost(cupti.close()))
        .isEqualTo(Map.of("DROPPED -1 CUPTI dropped the records", 1L, SPOILT, 1L));
  }

  @Test
  void aCapturedLaunchIsNotWaitedForThoughAnotherThreadPostsItLate() {
    cupti.captures.begin(System.nanoTime());
    FlatRecord call = cupti.call(6, CallKind.LAUNCH, 1);
    call.thread = 99;
    cupti.captures.end(System.nanoTime());
    cupti.endInInstance(call);

    assertThat(instanceTimes(cupti.close())).containsExactly(0L);
  }

  @Test
  void aLaunchBeforeACaptureIsBlamedForItsDroppedRecord() {
    cupti.timer.end(cupti.call(6, CallKind.LAUNCH, 1));
    cupti.captures.begin(System.nanoTime() + 1);
    cupti.captures.end(System.nanoTime() + 2);
    cupti.dropped = 1;

    assertThat(lost(cupti.close())).isEqualTo(Map.of("DROPPED 6 CUPTI dropped the records", 1L));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLaunchThatFindsNoRoomDuringACaptureIsALossOnlyIfItRan(boolean ran) {
    int launches = recorder.sink.room() + 50;
    Activities heldBack = cupti.request();
    cupti.captures.begin(System.nanoTime());
    for (int id = 1; id <= launches; id++) {
      recorder.post(cupti.call(7, CallKind.LAUNCH, id));
    }
    recorder.lendHand();
    if (ran) {
      cupti.giveKernel(heldBack, launches);
    } else {
      cupti.giveBack(heldBack);
    }

    assertThat(lost(cupti.close()))
        .isEqualTo(ran ? Map.of("FAULT -1 " + Join.PARTED, 1L) : Map.of());
  }

  @Test
  void aLaunchThatWasOnlyCapturedIsNoLoss() {
    recorder.post(cupti.call(7, CallKind.LAUNCH, 1));

    assertThat(cupti.close())
        .filteredOn(event -> event instanceof Call || event instanceof Loss)
        .singleElement()
        .isInstanceOf(Call.class);
  }
}
