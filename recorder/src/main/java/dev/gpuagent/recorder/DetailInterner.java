package dev.gpuagent.recorder;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * An {@link Interner} for values that a program may invent without end. Those that have no room
 * there are known for a while, and their ids also hold that of a coarser form. So however long a
 * record waits, it loses only detail.
 */
public final class DetailInterner<T> {

  final Interner<T> lasting;

  private final Map<T, Entry<T>> latest = new ConcurrentHashMap<>();
  private final AtomicReferenceArray<@Nullable Entry<T>> byNumber;
  private final Queue<Entry<T>> oldestFirst = new ArrayDeque<>();
  private final int room;
  private int lastNumber;

  /** Of all that have ever been added. */
  private volatile long addedBytes;

  private record Entry<T>(long id, T value, long bytesBefore) {}

  DetailInterner(int bytes, ToIntFunction<T> bytesOf, Function<T, List<T>> coarser) {
    room = bytes / 2;
    lasting = new Interner<>(room, bytesOf, coarser);
    byNumber = new AtomicReferenceArray<>(room / Interner.ENTRY_BYTES + 1);
  }

  /** 0 for null. */
  public long idOf(@Nullable T value) {
    int own = value == null ? 0 : lasting.ownIdOf(value);
    if (value == null || own != 0) {
      return own;
    }
    Entry<T> entry = latest.get(value);
    // An id that is handed out should last until its record is read.
    return entry != null && addedBytes - entry.bytesBefore < room / 2
        ? entry.id
        : add(value, lasting.coarserIdOf(value));
  }

  public T get(long id) {
    Entry<T> entry = byNumber.get(slotOf(id));
    return entry != null && entry.id == id ? entry.value : lasting.get((char) id);
  }

  public @Nullable T getOrNull(long id) {
    return id == 0 ? null : get(id);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate")
  private synchronized long add(T value, int coarserId) {
    lastNumber = lastNumber % Integer.MAX_VALUE + 1;
    Entry<T> entry =
        new Entry<>((long) lastNumber << Interner.ID_BITS | coarserId, value, addedBytes);
    addedBytes += lasting.bytesOf(value);
    while (!oldestFirst.isEmpty() && addedBytes - oldestFirst.element().bytesBefore > room) {
      Entry<T> oldest = oldestFirst.remove();
      byNumber.set(slotOf(oldest.id), null);
      if (latest.getOrDefault(oldest.value, entry).id == oldest.id) {
        latest.remove(oldest.value);
      }
    }
    oldestFirst.add(entry);
    byNumber.set(slotOf(entry.id), entry);
    latest.put(value, entry);
    return entry.id;
  }

  private int slotOf(long id) {
    return (int) (id >> Interner.ID_BITS) % byNumber.length();
  }
}
