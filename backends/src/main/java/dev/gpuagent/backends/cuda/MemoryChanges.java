package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.DeviceMemory;
import dev.gpuagent.model.Device;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Puts CUPTI's allocations and releases in order before they are added up, as each thread has
 * buffers of its own, and a record may come late.
 */
final class MemoryChanges {
  static final int MAX_WAITING = 8192;

  /** The mapping of CUPTI's clock shifts by less than this, unless that clock is set. */
  private static final long SHIFT_NS = 1_000_000;

  private final DeviceMemory memory;
  private final Queue<Change> waiting = new PriorityQueue<>(MemoryChanges::compare);
  private final Queue<Change> gone = new ConcurrentLinkedQueue<>();
  private long latestNs = Long.MIN_VALUE;

  /** A release has no device. The stamp is the time on CUPTI's clock, or 0. */
  record Change(@Nullable Device device, long address, long bytes, long timeNs, long stamp) {}

  MemoryChanges(DeviceMemory memory) {
    this.memory = memory;
  }

  void add(Change change) {
    if (waiting.size() >= MAX_WAITING) {
      applyFirst();
    }
    waiting.add(change);
  }

  /** For any thread. CUPTI need not tell of such a release. */
  void releasedWithContext(long address, long timeNs) {
    gone.add(new Change(null, address, 0, timeNs, 0));
  }

  void applyUntil(long timeNs) {
    for (Change next; (next = gone.peek()) != null; gone.remove()) {
      add(next);
    }
    while (!waiting.isEmpty() && waiting.element().timeNs <= timeNs) {
      applyFirst();
    }
  }

  private void applyFirst() {
    Change change = waiting.remove();
    latestNs = Math.max(latestNs, change.timeNs);
    if (change.device == null) {
      memory.released(change.address, latestNs);
    } else {
      memory.allocated(change.address, change.device, change.bytes, latestNs);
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
