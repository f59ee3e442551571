package dev.gpuagent.recorder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuagent.model.Event;
import dev.gpuagent.model.Loss;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventPollerTest {
  private static final int IN_ORDER = EventPoller.lane(1, true);
  private static final int OUT_OF_ORDER = EventPoller.lane(2, false);

  private final Rig rig = new Rig(Budget.MIN_BYTES, false);
  private final FakeDevice device = new FakeDevice(rig);

  @Test
  void unfinishedWorkHoldsUpOnlyWhatIsBehindItInOrder() {
    device.unfinished.addAll(Set.of(2L, 20L));
    LongStream.of(1, 2, 4).forEach(event -> post(7, IN_ORDER, event));
    LongStream.of(10, 20, 40).forEach(event -> post(7, OUT_OF_ORDER, event));
    long postedNs = System.nanoTime();

    assertThat(rig.recorder.hurryUntil(() -> device.isSettled(postedNs), postedNs)).isFalse();
    assertThat(Rig.sums(rig.summary())).containsExactly(3L, 51L, 24L);

    device.unfinished.clear();
    assertThat(rig.recorder.hurryUntil(() -> device.isSettled(postedNs), postedNs)).isTrue();
    assertThat(Rig.sums(rig.trace())).containsExactly(6L, 77L, 48L);
    assertThat(device.released).containsExactlyInAnyOrder(1L, 2L, 4L, 10L, 20L, 40L);
  }

  @Test
  void failedAndUnfinishedWorkIsCountedOnItsLineAtItsLaunch() {
    device.unfinished.add(5L);
    FlatRecord failing = device.launch(7, IN_ORDER, -1);
    rig.recorder.post(failing);
    post(8, IN_ORDER, 5);
    rig.work();
    device.close(false);

    List<Loss> losses = Rig.only(Loss.class, rig.trace()).toList();
    assertThat(losses)
        .extracting(Loss::reason, loss -> loss.place().path().frames().get(0), Loss::count)
        .containsExactlyInAnyOrder(
            tuple("it failed", Rig.frame(7), 1L), tuple(DeviceTimer.UNFINISHED, Rig.frame(8), 1L));
    assertThat(losses).extracting(Loss::timeNs).contains(failing.startNs);
    assertThat(device.released).containsExactly(-1L, 5L);
  }

  @Test
  void aStopWaitsForTheWorkOfACallThatWasUnderWay() {
    AtomicInteger polls = new AtomicInteger();
    device.unfinished.add(5L);
    device.inDriver = () -> device.unfinished.remove(polls.incrementAndGet() < 10 ? 0 : 5L);
    FlatRecord call = device.launch(7, IN_ORDER, 5);
    rig.recorder.stop(false, 0);
    call.startNs = call.endNs = System.nanoTime();
    rig.recorder.post(call);
    rig.recorder.start(() -> {}, stop -> {});
    while (rig.recorder.ending() == null) {
      OwnThreads.pause(1_000_000);
    }

    assertThat(Rig.sums(rig.trace())).containsExactly(1L, 5L, 8L);
  }

  @Test
  void onlyWhatIsQueuedBeyondTheBudgetGoesUntimed() {
    int room = rig.recorder.sink.room();
    device.unfinished.add(3L);
    for (int i = 0; i < room + 500; i++) {
      post(7, EventPoller.lane(i % 400, true), 3);
    }
    assertThat(rig.recorder.hasRoom()).isFalse();
    rig.work();
    device.unfinished.clear();

    assertThat(rig.recorder.hasRoom()).isTrue();
    assertCounts(room, 500);
  }

  @Test
  void aDriverThatHoldsThePollerCostsNoCountAndNoTimeThatFits() throws InterruptedException {
    int room = rig.recorder.sink.room();
    Latch stuck = new Latch();
    Latch freed = new Latch();
    device.inDriver =
        () -> {
          stuck.open();
          freed.await();
        };
    post(7, IN_ORDER, 3);
    Thread poller = new Thread(rig.recorder::lendHand);
    poller.start();
    stuck.await();

    Thread.currentThread().interrupt();
    for (int i = 1; i < room + 5000; i++) {
      post(7, IN_ORDER, 3);
    }
    assertThat(Thread.interrupted()).as("the program's interrupt").isTrue();
    freed.open();
    poller.join();

    List<Event> events = rig.trace();
    long timed = Rig.sums(events).get(0);
    assertThat(timed).isBetween((long) room, room + 500L);
    assertThat(crowdedOut(events)).isEqualTo(room + 5000 - timed);
  }

  @Test
  void twoHundredThreadsOnTheLeastBudgetLoseNothing() throws Exception {
    AtomicInteger lanes = new AtomicInteger();
    Callable<Object> flood =
        () -> {
          int lane = EventPoller.lane(lanes.incrementAndGet(), lanes.get() % 3 > 0);
          for (int i = 0; i < 200; i++) {
            post(7, lane, 3);
          }
          return null;
        };
    ExecutorService pool = Executors.newFixedThreadPool(200);
    pool.invokeAll(Collections.nCopies(200, flood));
    pool.shutdown();

    assertCounts(40_000, 0);
  }

  private void post(int line, int lane, long event) {
    rig.recorder.post(device.launch(line, lane, event));
  }

  private void assertCounts(long timed, long untimed) {
    List<Event> events = rig.trace();
    assertThat(Rig.sums(events)).containsExactly(timed, 3 * timed, 8 * timed);
    assertThat(crowdedOut(events)).isEqualTo(untimed);
    assertThat(device.released).hasSize((int) (timed + untimed));
    assertThat(rig.recorder.faultLosses("a fault", timed + untimed)).hasSize(1);
  }

  private static long crowdedOut(List<Event> events) {
    List<Loss> losses = Rig.only(Loss.class, events).toList();
    assertThat(losses)
        .allMatch(
            loss ->
                loss.reason().equals(DeviceTimer.CROWDED_OUT)
                    && loss.place().path().frames().get(0).equals(Rig.frame(7)));
    return losses.stream().mapToLong(Loss::count).sum();
  }

  @Test
  void aCrowdLeavesLittleFinishedWorkToASlowPoll() throws InterruptedException {
    Rig large = new Rig(Budget.DEFAULT_BYTES, false);
    FakeDevice slow = new FakeDevice(large);
    AtomicInteger most = new AtomicInteger();
    slow.inDriver =
        () -> {
          most.accumulateAndGet(large.recorder.sink.waiting(), Math::max);
          LockSupport.parkNanos(3_000_000);
        };
    List<Thread> crowd =
        Stream.generate(
                () ->
                    new Thread(
                        () ->
                            IntStream.range(0, 4000)
                                .forEach(i -> large.recorder.post(slow.launch(1, 0, 3)))))
            .limit(16)
            .toList();
    crowd.forEach(Thread::start);
    for (Thread thread : crowd) {
      thread.join();
    }

    assertThat(most.get()).isLessThan(25_000);
    assertThat(Rig.sums(large.summary())).containsExactly(64_000L, 3 * 64_000L, 8 * 64_000L);
  }
}
