package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives ids to values, from any thread. The first ones keep theirs for good. When those have used
 * up half the room, later ones take turns in the rest, so that a program that keeps inventing names
 * never runs out.
 */
public final class Interner<T> {
  /** What a value takes beside its own bytes. */
  static final int ENTRY_BYTES = 96;

  private static final int SHORTCUTS = 1024;

  /**
   * Lasting entries, found with less code than the map takes. They never change, so a race is
   * harmless.
   */
  @SuppressWarnings({"unchecked", "rawtypes"})
  private final @Nullable Entry<T>[] shortcuts = new Entry[SHORTCUTS];

  private final ToLongFunction<T> bytesOf;
  private final T forgotten;
  private final Map<T, Entry<T>> entries = new ConcurrentHashMap<>();
  private final AtomicReferenceArray<@Nullable Entry<T>> byId;

  /** The ids up to this one are the lasting ones. As many others are known at a time. */
  private final int half;

  private long lastingBytesLeft;
  private int lastLasting;
  private volatile int lastPassing;

  private record Entry<T>(int id, T value) {}

  /** An id whose turn is over stands for {@code forgotten}. */
  Interner(int bytes, ToLongFunction<T> bytesOf, T forgotten) {
    this.bytesOf = bytesOf;
    this.forgotten = forgotten;
    half = bytes / 2 / ENTRY_BYTES;
    lastingBytesLeft = bytes / 2;
    lastPassing = half;
    byId = new AtomicReferenceArray<>(2 * half + 1);
  }

  /** 0 for null. */
  public int idOf(@Nullable T value) {
    if (value == null) {
      return 0;
    }
    int slot = value.hashCode() & (SHORTCUTS - 1);
    Entry<T> entry = shortcuts[slot];
    return entry != null && entry.value.equals(value) ? entry.id : lookUp(value, slot);
  }

  public T get(int id) {
    return requireNonNullElse(find(id), forgotten);
  }

  /** Null if the id's turn is over. */
  @Nullable T find(int id) {
    Entry<T> entry = byId.get(slotOf(id));
    return entry != null && entry.id == id ? entry.value : null;
  }

  boolean lasts(int id) {
    return id <= half;
  }

  /** Whether the value has an id for good. */
  boolean isLasting(T value) {
    Entry<T> entry = entries.get(value);
    return entry != null && lasts(entry.id);
  }

  public @Nullable T getOrNull(int id) {
    return id == 0 ? null : get(id);
  }

  private int lookUp(T value, int slot) {
    Entry<T> entry = entries.get(value);
    if (entry != null && entry.id <= half) {
      shortcuts[slot] = entry;
    }
    return entry != null && isFresh(entry.id) ? entry.id : add(value);
  }

  /** An id that is handed out must last until its record is written. */
  private boolean isFresh(int id) {
    return id <= half || (id <= lastPassing && lastPassing - id < half / 2);
  }

  private synchronized int add(T value) {
    Entry<T> known = entries.get(value);
    if (known != null && isFresh(known.id)) {
      return known.id;
    }
    long bytes = ENTRY_BYTES + bytesOf.applyAsLong(value);
    int id;
    if (known == null && bytes <= lastingBytesLeft) {
      lastingBytesLeft -= bytes;
      id = ++lastLasting;
    } else {
      id = lastPassing == Integer.MAX_VALUE ? half + 1 : lastPassing + 1;
      lastPassing = id;
    }
    Entry<T> entry = new Entry<>(id, value);
    Entry<T> old = byId.getAndSet(slotOf(id), entry);
    if (old != null && requireNonNullElse(entries.get(old.value), entry).id == old.id) {
      entries.remove(old.value);
    }
    entries.put(value, entry);
    return id;
  }

  private int slotOf(int id) {
    return id <= half ? id : half + 1 + id % half;
  }
}
