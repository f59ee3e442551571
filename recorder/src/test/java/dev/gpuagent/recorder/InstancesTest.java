package dev.gpuagent.recorder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.model.Event;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.Usage;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InstancesTest {
  private static final long MINUTE_NS = 60_000_000_000L;

  private final Rig rig = new Rig(Budget.MIN_BYTES, false);
  private final RecordSink sink = rig.recorder.sink;
  private final Instances instances = sink.instances;
  private final FakeDevice device = new FakeDevice(rig);

  @Test
  void oneIsFinishedOnlyOnceItIsLetGoAndItsWorkIsOver() {
    OpenInstance instance = open("a", System.nanoTime());
    OpenInstance.hold(instance);
    end(instance);
    rig.work();
    device.unfinished.add(7L);
    post(instance, 0, 5);
    post(instance, 0, 7);
    instance.release();
    rig.work();
    device.unfinished.clear();
    rig.work();
    sink.add(launchIn(instance, 100));

    assertThat(OpenInstance.hold(instance)).isNull();
    assertThat(Rig.only(RangeInstance.class, finish()))
        .extracting(RangeInstance::id, RangeInstance::gpuNs)
        .containsExactly(tuple("a", 12L));
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 0"})
  void oneWhoseTaskHasNotRunCountsAtAnExitButNotAtAStop(boolean stopped, int instances) {
    OpenInstance instance = open("a", System.nanoTime());
    OpenInstance.hold(instance);
    end(instance);
    sink.programGoesOn = stopped;

    assertThat(Rig.only(RangeInstance.class, finish())).hasSize(instances);
  }

  @Test
  void oneWaitsForCallsThatArePostedLate() {
    rig.recorder.postedUntil(System.nanoTime());
    OpenInstance instance = open("a", System.nanoTime());
    end(instance);
    rig.work();
    post(instance, 0, 5);
    rig.recorder.postedUntil(Long.MAX_VALUE);
    rig.work();

    assertThat(Rig.only(RangeInstance.class, finish()))
        .extracting(RangeInstance::gpuNs)
        .containsExactly(5L);
  }

  @Test
  void aQueueThatStandsStillHoldsUpNoOtherInstance() {
    OpenInstance stalled = open("stalled", System.nanoTime());
    device.unfinished.add(7L);
    post(stalled, 0, 7);
    end(stalled);
    for (int i = 0; i < 2000; i++) {
      OpenInstance other = open("other", System.nanoTime());
      post(other, 1, 5);
      end(other);
      rig.recorder.lendHand();
    }
    device.unfinished.clear();
    rig.work();

    assertThat(
            Rig.only(InstanceTotals.class, finish())
                .mapToLong(all -> all.usage().get(Usage.GPU).sum())
                .sum())
        .isEqualTo(7 + 2000 * 5);
  }

  @Test
  void oneWithUntimedWorkIsCountedAndGetsNoTime() {
    OpenInstance outer = open("outer", 0);
    OpenInstance inner = instances.open("r/s", "inner", 0, OpenInstance.hold(outer));
    sink.add(launchIn(inner, 5));
    sink.losses.add(Loss.Kind.UNTIMED, "a reason", 1, launchIn(inner, 0));
    end(inner);
    end(outer);

    List<Event> events = finish();
    assertThat(Rig.only(InstanceTotals.class, events)).isEmpty();
    assertThat(unrecorded(events, "lack the time")).isEqualTo(2);
  }

  @Test
  void thoseThatFindNoRoomAreCountedUntilForgottenOnesMakeWay() {
    for (int i = 0; i < 600; i++) {
      open("never closed", System.nanoTime() - MINUTE_NS);
    }
    while (instances.isFull()) {
      rig.recorder.lendHand();
      LockSupport.parkNanos(10_000_000);
    }
    end(open("x".repeat(1000), System.nanoTime()));

    List<Event> events = finish();
    assertThat(unrecorded(events, "too many")).isEqualTo(600 - 227);
    assertThat(unrecorded(events, "never ended")).isEqualTo(227);
    assertThat(Rig.only(RangeInstance.class, events))
        .extracting(RangeInstance::id)
        .containsExactly("x".repeat(128));
  }

  private OpenInstance open(String id, long startNs) {
    return instances.open("r", id, startNs, null);
  }

  private static void end(OpenInstance instance) {
    instance.close();
    instance.release();
  }

  private void post(OpenInstance instance, int queue, long event) {
    FlatRecord call = device.launch(7, EventPoller.lane(queue, true), event);
    call.instance = instance.number;
    rig.recorder.post(call);
  }

  private FlatRecord launchIn(OpenInstance instance, long durationNs) {
    FlatRecord record = rig.launch(Rig.path(7, 0), "add", System.nanoTime(), durationNs);
    record.instance = instance.number;
    return record;
  }

  private List<Event> finish() {
    sink.endStep(true);
    return rig.trace();
  }

  private static long unrecorded(List<Event> events, String reason) {
    return Rig.only(Loss.class, events)
        .filter(loss -> loss.reason().contains(reason))
        .mapToLong(Loss::count)
        .sum();
  }
}
