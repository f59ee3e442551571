package dev.gpuagent.backends.cuda;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.PathTable;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongPredicate;

/**
 * CUPTI's records of the allocations and releases that no call tells of itself. It puts them in
 * order first, as each thread has buffers of its own, and a record may come late.
 */
final class MemoryChanges {
  static final int MAX_WAITING = 8192;

  /** The mapping of CUPTI's clock shifts by less than this, unless that clock is set. */
  private static final long SHIFT_NS = 1_000_000;

  private final CudaMemory memory;
  private final List<Device> devices;
  private final LongPredicate isGone;
  private final Queue<Change> waiting = new PriorityQueue<>(MemoryChanges::compare);
  private final Queue<Long> contextEnds = new ConcurrentLinkedQueue<>();
  private final FlatRecord call = new FlatRecord();
  private long latestNs = Long.MIN_VALUE;

  /** An allocation or a release, as CUPTI tells of it. */
  record Allocation(boolean release, boolean managed, long address, long bytes, long time) {}

  /** A release has negative bytes, and a context's end none. The stamp is on CUPTI's clock. */
  private record Change(
      long address,
      long bytes,
      long timeNs,
      long stamp,
      int device,
      MemoryKind kind,
      int path,
      long range,
      int instance) {}

  /** The devices are the recording's, and the test tells whether an address is no longer valid. */
  MemoryChanges(CudaMemory memory, List<Device> devices, LongPredicate isGone) {
    this.memory = memory;
    this.devices = devices;
    this.isGone = isGone;
  }

  /** Makes it a record for the {@link Join}. */
  static void describe(Allocation change, Device device, long timeNs, FlatRecord into) {
    into.clear();
    into.note = change.address();
    into.bytes = Math.max(1, change.bytes()) * (change.release() ? -1 : 1);
    into.device = device.id();
    into.startNs = timeNs;
    into.event = change.time();
    into.marker = change.managed() ? 1 : 0;
  }

  /** Takes such a record with its call, or with itself if it has none. */
  void add(FlatRecord of, FlatRecord found) {
    boolean isTold =
        (of.callKind == CallKind.ALLOCATE || of.callKind == CallKind.RELEASE) && of.bytes != 0;
    if (!isTold) {
      MemoryKind kind = found.marker == 0 ? MemoryKind.DEVICE : MemoryKind.MANAGED;
      add(
          new Change(
              found.note,
              found.bytes,
              found.startNs,
              found.event,
              found.device,
              kind,
              of.path,
              of.range,
              of.instance));
    }
  }

  /** For any thread. CUPTI need not tell of the memory that goes with it. */
  void contextEnded(long timeNs) {
    contextEnds.add(timeNs);
  }

  void applyUntil(long timeNs) {
    for (Long endNs; (endNs = contextEnds.peek()) != null; contextEnds.remove()) {
      add(new Change(0, 0, endNs, 0, 0, MemoryKind.DEVICE, PathTable.NONE, 0, 0));
    }
    while (!waiting.isEmpty() && waiting.element().timeNs <= timeNs) {
      applyFirst();
    }
  }

  private void add(Change change) {
    if (waiting.size() >= MAX_WAITING) {
      applyFirst();
    }
    waiting.add(change);
  }

  private void applyFirst() {
    Change change = waiting.remove();
    latestNs = Math.max(latestNs, change.timeNs);
    call.startNs = call.endNs = latestNs;
    call.path = change.path;
    call.range = change.range;
    call.instance = change.instance;
    call.note = change.address;
    call.bytes = change.bytes;
    boolean isCalls = memory.byAddress.bytesOf(change.address) != 0;
    if (change.bytes == 0) {
      memory.inside.handles().stream()
          .filter(isGone::test)
          .forEach(address -> memory.inside.released(address, call));
    } else if (change.bytes > 0) {
      // One that has missed its call must not count twice.
      if (change.path != PathTable.NONE || !isCalls) {
        memory.inside.allocated(call, devices.get(change.device), change.kind);
      }
    } else if (memory.inside.released(change.address, call) == 0 && isCalls) {
      // A library has freed what the program gave it.
      call.startNs -= SHIFT_NS;
      memory.byAddress.released(change.address, call);
    }
  }

  private static int compare(Change first, Change second) {
    return first.stamp == 0
            || second.stamp == 0
            || Math.abs(first.timeNs - second.timeNs) > SHIFT_NS
        ? Long.compare(first.timeNs, second.timeNs)
        : Long.compare(first.stamp, second.stamp);
  }
}
