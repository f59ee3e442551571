package dev.gpuagent.backends.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuagent.backends.cuda.Activities.Allocation;
import dev.gpuagent.backends.cuda.Activities.Link;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.recorder.Budget;
import dev.gpuagent.recorder.FlatRecord;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryChangesTest {
  private static final long SECOND = 1_000_000_000;

  private final FakeCupti cupti = new FakeCupti(Budget.DEFAULT_BYTES);
  private final Device gpu = cupti.recorder.symbols.devices().get(0);
  private final long startNs = System.nanoTime();

  @Test
  void aShiftOfTheClocksMappingSwapsNoNeighbours() {
    add(1, 10, 5000, 100);
    add(1, -10, 6000, 1100);
    add(1, 20, 4000, 2100);

    assertThat(levels()).containsExactly(10L, 0L, 20L);
  }

  @Test
  void aClockThatIsSetBackSwapsNone() {
    add(1, 10, 0, 60 * SECOND);
    add(1, -10, SECOND / 10, SECOND);

    assertThat(levels()).containsExactly(10L, 0L);
  }

  @Test
  void theOldestGoesFirstWhenTooManyWait() {
    for (int i = 1; i <= MemoryChanges.MAX_WAITING + 2; i++) {
      add(i, i, i, i);
    }

    assertThat(cupti.memory.inside.handles()).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void whatACallHasToldItselfCountsOnceThoughItIsFreedBeforeCuptiTellsOfIt() {
    FlatRecord call = allocate(7, 100);
    call.startNs = System.nanoTime();
    cupti.memory.byAddress.released(7, call);
    Activities buffer = cupti.request();
    buffer.links.add(new Link(call.event, 5));
    buffer.allocations.add(new Allocation(false, false, 5, 0, 7, 100, call.endNs));
    cupti.giveBack(buffer);

    assertThat(levels()).containsExactly(100L, 0L);
  }

  @Test
  void soDoesOneWhoseLinkIsLost() {
    FlatRecord call = allocate(7, 100);
    add(7, 100, call.endNs - startNs, 1);

    assertThat(levels()).containsExactly(100L);
  }

  @Test
  void aLibraryMayFreeWhatTheProgramAllocatedButNotItsSuccessor() {
    long endNs = allocate(7, 100).endNs - startNs;
    add(7, -100, endNs + 10_000, 1);
    add(7, -100, endNs + SECOND, SECOND);

    assertThat(cupti.close())
        .filteredOn(MemoryLevel.class::isInstance)
        .extracting(level -> ((MemoryLevel) level).timeNs() - startNs > endNs + SECOND / 2)
        .containsExactly(false, true);
  }

  private FlatRecord allocate(long address, long bytes) {
    FlatRecord call = cupti.call(1, CallKind.ALLOCATE, Long.MAX_VALUE);
    call.note = address;
    call.bytes = bytes;
    cupti.memory.byAddress.allocated(call, gpu, MemoryKind.DEVICE);
    cupti.timer.end(call);
    return call;
  }

  /** One without a call. A release has negative bytes. */
  private void add(long address, long bytes, long afterNs, long stamp) {
    FlatRecord found = new FlatRecord();
    MemoryChanges.Allocation change =
        new MemoryChanges.Allocation(bytes < 0, false, address, Math.abs(bytes), stamp);
    MemoryChanges.describe(change, gpu, startNs + afterNs, found);
    cupti.changes.add(found, found);
  }

  private List<Long> levels() {
    return cupti.close().stream()
        .filter(MemoryLevel.class::isInstance)
        .map(level -> ((MemoryLevel) level).bytes())
        .toList();
  }
}
