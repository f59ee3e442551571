package dev.gpuagent.backends;

import dev.gpuagent.model.Device;
import dev.gpuagent.model.MemoryLevel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The device memory that the program allocated while it was recorded, and still holds. */
public final class DeviceMemory {
  /** Allocations past this number are in the trace as calls, but not in the memory counter. */
  private static final int MAX_ALLOCATIONS = 100_000;

  private final Map<Long, Allocation> allocations = new ConcurrentHashMap<>();
  private final Map<Device, AtomicLong> levels = new ConcurrentHashMap<>();
  private final Consumer<MemoryLevel> out;

  private record Allocation(
      Device device, long bytes, long timeNs, AtomicInteger references, boolean isAliased) {
    Allocation aliased() {
      return new Allocation(device, bytes, timeNs, references, true);
    }
  }

  public DeviceMemory(Consumer<MemoryLevel> out) {

    this.out = out;
  }

  public void allocated(long handle, Device device, long bytes, long timeNs) {
    if (allocations.size() < MAX_ALLOCATIONS) {
      Allocation stale =
          allocations.put(
              handle, new Allocation(device, bytes, timeNs, new AtomicInteger(1), false));
      if (stale != null) {
        change(stale.device, -stale.bytes, timeNs);
      }
      change(device, bytes, timeNs);
    }
  }

  /** Another handle, such as a sub-buffer's, now stands for some of its bytes. */
  public void aliased(long handle) {
    allocations.computeIfPresent(handle, (key, allocation) -> allocation.aliased());
  }

  /** False also for one whose allocation was not seen. */
  public boolean isOnlyHandle(long handle) {
    Allocation allocation = allocations.get(handle);
    return allocation != null && !allocation.isAliased;
  }

  public void retained(long handle) {
    Allocation allocation = allocations.get(handle);
    if (allocation != null) {
      allocation.references.incrementAndGet();
    }
  }

  /**
   * Call it before the driver's release, after which another thread may get the same handle.
   *
   * @return the bytes that it frees: none, unless the last reference went
   */
  public long released(long handle, long timeNs) {
    Allocation allocation = allocations.get(handle);
    // Native interception may tell of a handle's next use first.
    if (allocation == null
        || allocation.timeNs > timeNs
        || allocation.references.decrementAndGet() > 0) {
      return 0;
    }
    allocations.remove(handle);
    change(allocation.device, -allocation.bytes, timeNs);
    return allocation.bytes;
  }

  /** As of now. */
  public List<Long> handles() {
    return List.copyOf(allocations.keySet());
  }

  private void change(Device device, long bytes, long timeNs) {
    long level = levels.computeIfAbsent(device, unused -> new AtomicLong()).addAndGet(bytes);
    out.accept(new MemoryLevel(device, timeNs, level));
  }
}
