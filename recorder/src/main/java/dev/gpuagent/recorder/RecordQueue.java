package dev.gpuagent.recorder;

import static dev.gpuagent.recorder.RecordPool.NONE;

import org.jspecify.annotations.Nullable;

/**
 * Records outside the heap, oldest first. For one thread at a time, as is its pool. It calls
 * nothing while it changes links, so a fault leaves it as it was.
 */
public final class RecordQueue {
  private final RecordPool pool;
  private int first = NONE;
  private int last = NONE;
  private int size;

  /** One that shares its memory with no other. */
  public RecordQueue(Budget budget, int bytes) {
    this(new RecordPool(budget, bytes));
  }

  RecordQueue(RecordPool pool) {
    this.pool = pool;
  }

  public int size() {
    return size;
  }

  public long bytes() {
    return (long) size * RecordPool.SLOT_BYTES;
  }

  /** How many more records it can take. */
  public int room() {
    return pool.room();
  }

  /** Copies the oldest records, as many as there are up to {@code most}, and tells how many. */
  public int peek(Records into, int most) {
    return peekAfter(NONE, into, most);
  }

  public void drop(int count) {
    remove(NONE, count, null);
  }

  /** There must be room, as for the next. */
  public void add(FlatRecord record) {
    pool.single.set(0, record);
    add(pool.single, 0, 1, 0);
  }

  public void add(Records records, int from, int to, long nowNs) {
    if (from == to) {
      return;
    }
    int end = pool.write(records, from, to, nowNs);
    if (last == NONE) {
      first = pool.firstFree;
    } else {
      pool.next[last] = pool.firstFree;
    }
    for (int slot = pool.firstFree; slot != NONE; slot = pool.next[slot]) {
      pool.taken[slot / Long.SIZE] |= 1L << slot;
    }
    pool.firstFree = end + 1;
    pool.used += to - from;
    last = end;
    size += to - from;
  }

  /** Appends the oldest records to another queue of the same pool, without copying them. */
  void moveTo(RecordQueue other, int count) {
    if (count == 0) {
      return;
    }
    int end = first;
    for (int i = 1; i < count; i++) {
      end = pool.next[end];
    }
    if (other.last == NONE) {
      other.first = first;
    } else {
      pool.next[other.last] = first;
    }
    other.last = end;
    other.size += count;
    first = pool.next[end];
    last = first == NONE ? NONE : last;
    size -= count;
    pool.next[end] = NONE;
  }

  /** The cursor is one that {@link #remove} gave, or NONE for the start. */
  int peekAfter(int cursor, Records into, int most) {
    return pool.read(cursor == NONE ? first : pool.next[cursor], into, most);
  }

  /**
   * Goes past so many records after the cursor, takes out the chosen ones or else all, and gives
   * the cursor for those that follow.
   */
  int remove(int cursor, int count, boolean @Nullable [] chosen) {
    int[] next = pool.next;
    int kept = cursor;
    for (int i = 0, slot = kept == NONE ? first : next[kept]; i < count; i++) {
      int following = next[slot];
      if (chosen != null && !chosen[i]) {
        kept = slot;
      } else {
        if (kept == NONE) {
          first = following;
        } else {
          next[kept] = following;
        }
        pool.taken[slot / Long.SIZE] &= ~(1L << slot);
        pool.firstFree = slot < pool.firstFree ? slot : pool.firstFree;
        last = following == NONE ? kept : last;
        pool.used--;
        size--;
      }
      slot = following;
    }
    return kept;
  }

  /** Since about when the oldest record has waited. There must be one. */
  long oldestNs() {
    return pool.writtenNs(first);
  }
}
