package dev.gpuagent.recorder;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gives ids to values, from any thread, and never forgets one. When room gets short, a new value
 * has the id of a coarser form.
 */
public final class Interner<T> {
  /** Ids lie below 2 to this power. */
  static final int ID_BITS = 16;

  /** What a value takes beside its own bytes. */
  private static final int ENTRY_BYTES = 112;

  private static final int SHORTCUTS = 1024;

  /** Finds entries with less code than the map takes. They never change, so a race is harmless. */
  @SuppressWarnings({"unchecked", "rawtypes"})
  private final @Nullable Entry<T>[] shortcuts = new Entry[SHORTCUTS];

  private final Map<T, Entry<T>> entries = new ConcurrentHashMap<>();
  private final AtomicReferenceArray<T> byId;
  private final ToIntFunction<T> bytesOf;
  private final Function<T, List<T>> coarser;
  private final int room;
  private volatile int usedBytes;

  private record Entry<T>(int id, T value) {}

  /**
   * Values may take half of the room, and each further form half of what is left.
   *
   * @param coarser gives a value's other forms. The last is always taken, so there must be few of
   *     those.
   */
  Interner(int bytes, ToIntFunction<T> bytesOf, Function<T, List<T>> coarser) {
    this.bytesOf = bytesOf;
    this.coarser = coarser;
    room = Math.min(bytes, ENTRY_BYTES << (ID_BITS - 1));
    byId = new AtomicReferenceArray<>(2 * room / ENTRY_BYTES);
  }

  /** 0 for null. */
  public int idOf(@Nullable T value) {
    if (value == null) {
      return 0;
    }
    int id = ownIdOf(value);
    return id != 0 ? id : coarserIdOf(value);
  }

  public T get(int id) {
    return requireNonNull(byId.get(id));
  }

  public @Nullable T getOrNull(int id) {
    return byId.get(id);
  }

  boolean has(T value) {
    return entries.containsKey(value);
  }

  /** 0 if there is no room for it. */
  int ownIdOf(T value) {
    Entry<T> entry = shortcuts[value.hashCode() & (SHORTCUTS - 1)];
    return entry != null && entry.value.equals(value) ? entry.id : intern(value, room / 2);
  }

  int coarserIdOf(T value) {
    List<T> forms = coarser.apply(value);
    int id = 0;
    for (int i = 0; id == 0; i++) {
      id =
          intern(
              forms.get(i), i + 1 == forms.size() ? Integer.MAX_VALUE : room - (room >> (i + 2)));
    }
    return id;
  }

  private int bytesOf(T value) {
    return ENTRY_BYTES + bytesOf.applyAsInt(value);
  }

  private int intern(T value, int limitBytes) {
    Entry<T> entry = entries.get(value);
    if (entry == null) {
      return bytesOf(value) > limitBytes - usedBytes ? 0 : add(value, limitBytes);
    }
    shortcuts[value.hashCode() & (SHORTCUTS - 1)] = entry;
    return entry.id;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  private synchronized int add(T value, int limitBytes) {
    Entry<T> entry = entries.get(value);
    if (entry == null && bytesOf(value) <= limitBytes - usedBytes) {
      entry = new Entry<>(entries.size() + 1, value);
      byId.set(entry.id, value);
      entries.put(value, entry);
      usedBytes += bytesOf(value);
    }
    return entry == null ? 0 : entry.id;
  }
}
