package dev.gpuagent.backends;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Remembers something for a handle, until another takes its place. Reading makes no garbage. */
public final class HandleCache<T> {
  private final AtomicReferenceArray<@Nullable Entry<T>> entries;

  private record Entry<T>(long handle, T value) {}

  /** The size is a power of two. */
  public HandleCache(int size) {
    entries = new AtomicReferenceArray<>(size);
  }

  public @Nullable T get(long handle) {
    Entry<T> entry = entries.get(slotOf(handle));
    return entry != null && entry.handle == handle ? entry.value : null;
  }

  public void put(long handle, T value) {
    entries.set(slotOf(handle), new Entry<>(handle, value));
  }

  public void remove(long handle) {
    entries.set(slotOf(handle), null);
  }

  public void clear() {
    for (int slot = 0; slot < entries.length(); slot++) {
      entries.lazySet(slot, null);
    }
  }

  private int slotOf(long handle) {
    return (int) ((handle * 0x9E3779B97F4A7C15L) >>> 40) & (entries.length() - 1);
  }
}
