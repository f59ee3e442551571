package dev.gpuagent.recorder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.model.Buffers;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Holder;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.totals.Holdings;
import java.util.List;
import org.junit.jupiter.api.Test;

class AllocationsTest {
  private final Rig rig = new Rig(Budget.DEFAULT_BYTES, false);
  private final Allocations table = rig.recorder.memory.newTable();
  private List<Event> events;

  @Test
  void aReleaseMayBeToldBeforeItsAllocation() {
    release(7, 20);
    release(7, 40);
    allocate(1, 7, 100, 10);
    allocate(1, 7, 100, 30);
    allocate(1, 7, 100, 50);

    assertThat(line(1).live()).isEqualTo(new Buffers(1, 100));
    assertThat(line(1).peakBytes()).isEqualTo(100);
  }

  @Test
  void aHandleMayBeGivenOutAgainBeforeItsReleaseIsTold() {
    allocate(1, 7, 100, 10);
    allocate(2, 7, 200, 30);

    assertThat(release(7, 20)).isZero();
    assertThat(line(1).live()).isEqualTo(Buffers.NONE);
    assertThat(line(2).live()).isEqualTo(new Buffers(1, 200));
  }

  @Test
  void anAllocationThatIsToldLateDoesNotEndItsSuccessor() {
    allocate(2, 7, 200, 30);
    allocate(1, 7, 100, 10);

    assertThat(line(1).live()).isEqualTo(Buffers.NONE);
    assertThat(line(2).live()).isEqualTo(new Buffers(1, 200));
  }

  @Test
  void aPeakGoesByTheTimesOfTheCalls() {
    allocate(1, 8, 100, 30);
    allocate(1, 7, 100, 10);
    release(7, 20);

    assertThat(line(1).peakBytes()).isEqualTo(100);
  }

  @Test
  void aLeakStaysExactPastTheLimitAndTheOtherLinesAreStillFollowed() {
    int leaked = 2 * Allocations.MOST;
    allocate(2, 1, 5000, 0);
    for (int i = 0; i < leaked; i++) {
      allocate(1, 100 + i, 64, 1 + i);
    }

    assertThat(release(1, leaked)).isEqualTo(5000);
    assertThat(table.handles()).hasSizeLessThanOrEqualTo(Allocations.MOST);
    assertThat(rig.recorder.memory.shares(rig.queue.device(), leaked + 1))
        .containsExactly(
            new OutOfMemory.Share(
                Rig.path(1, 0), MemoryKind.DEVICE, new Buffers(leaked, 64L * leaked), leaked));
    assertThat(line(1).live()).isEqualTo(new Buffers(leaked, 64L * leaked));
    assertThat(events).noneMatch(Loss.class::isInstance);
  }

  @Test
  void releasesPastTheLimitAreEstimatedAndSaySo() {
    int held = Allocations.MOST + 1;
    for (int i = 1; i <= held; i++) {
      allocate(1, i, 64, i);
    }
    for (int i = 1; i <= held; i++) {
      release(i, held + i);
    }

    assertThat(line(1).live()).isEqualTo(Buffers.NONE);
    assertThat(events.stream().filter(Loss.class::isInstance).map(Loss.class::cast))
        .extracting(loss -> loss.reason() + " " + loss.count())
        .containsExactly(Allocations.ESTIMATED + " " + Allocations.MOST / 4);
  }

  private void allocate(int line, long handle, long bytes, long timeNs) {
    FlatRecord call = new FlatRecord();
    call.path = rig.recorder.symbols.paths.idOf(Rig.path(line, 0));
    call.note = handle;
    call.bytes = bytes;
    call.endNs = timeNs;
    table.allocated(call, rig.queue.device(), MemoryKind.DEVICE);
  }

  private long release(long handle, long timeNs) {
    FlatRecord call = new FlatRecord();
    call.startNs = timeNs;
    return table.released(handle, call);
  }

  private Holding line(int line) {
    rig.recorder.memory.flush();
    events = events == null ? rig.summary() : events;
    return Holdings.whole(
        events.stream()
            .filter(Holding.class::isInstance)
            .map(Holding.class::cast)
            .filter(held -> held.holder().scope() == Holder.Scope.LINE)
            .filter(held -> held.holder().path().frames().contains(Rig.frame(line)))
            .toList());
  }
}
