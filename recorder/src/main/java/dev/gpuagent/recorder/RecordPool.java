package dev.gpuagent.recorder;

import static dev.gpuagent.recorder.Records.WORDS;

import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * Slots outside the heap for the records of {@link RecordQueue}s, so that what one does not need
 * serves another. Each record has a link of its own, as hundreds of queues may hold one or two.
 */
final class RecordPool {
  /** So many records are worth moving at a time. */
  static final int BLOCK_RECORDS = 32;

  static final int NONE = -1;

  /** A record, its link and its time. */
  static final int SLOT_BYTES = Records.BYTES + 2 * Integer.BYTES;

  /** A slot's time counts in units of about a millisecond. */
  private static final int TIME_SHIFT = 20;

  /** By slot: the next of its queue. It grows with what is used. */
  int[] next = {};

  /**
   * A bit for each slot in use. Taking the lowest free ones keeps a queue's records side by side,
   * where a list of free slots would scatter them in time.
   */
  final long[] taken;

  final Records single = new Records(1);

  /** No slot below this one is free. */
  int firstFree;

  int used;

  private final Budget budget;
  private final int slots;
  private LongBuffer words = LongBuffer.allocate(0);
  private int[] times = {};
  private volatile int lent;

  RecordPool(Budget budget, int bytes) {
    this.budget = budget;
    slots = bytes / SLOT_BYTES;
    taken = new long[slots / Long.SIZE + 1];
  }

  /** In records, as the next. */
  int limit() {
    return slots - lent;
  }

  int room() {
    return limit() - used;
  }

  void lend(long bytes) {
    lent = (int) Math.min(slots, bytes / SLOT_BYTES);
  }

  /**
   * Fills and links free slots from {@link #firstFree} on, which stay free, and gives the last.
   * There must be room.
   */
  int write(Records records, int from, int to, long nowNs) {
    if (slots - used < to - from) {
      throw new IllegalStateException("no room for records");
    }
    while (next.length - used < to - from) {
      grow();
    }
    int last = NONE;
    firstFree = freeFrom(firstFree);
    for (int done = from, slot = firstFree; done < to; ) {
      int count = 0;
      for (; count < to - done && isFree(slot + count); count++) {
        times[slot + count] = (int) (nowNs >> TIME_SHIFT);
        next[slot + count] = slot + count + 1;
      }
      words.put(slot * WORDS, records.words, done * WORDS, count * WORDS);
      done += count;
      last = slot + count - 1;
      slot = done < to ? freeFrom(last + 1) : NONE;
      next[last] = slot;
    }
    return last;
  }

  /** Copies from a slot and those that it links to, and tells how many there were. */
  int read(int first, Records into, int most) {
    int done = 0;
    for (int slot = first; done < most && slot != NONE; ) {
      int count = adjacent(slot, most - done);
      words.get(slot * WORDS, into.words, done * WORDS, count * WORDS);
      done += count;
      slot = next[slot + count - 1];
    }
    return done;
  }

  /** About when a slot was written, if that was in the last weeks. */
  long writtenNs(int slot) {
    long nowNs = System.nanoTime();
    return nowNs - ((long) ((int) (nowNs >> TIME_SHIFT) - times[slot]) << TIME_SHIFT);
  }

  private boolean isFree(int slot) {
    return (taken[slot / Long.SIZE] & 1L << slot) == 0;
  }

  private int freeFrom(int slot) {
    int word = slot / Long.SIZE;
    long free = ~taken[word] & -1L << slot;
    while (free == 0) {
      free = ~taken[++word];
    }
    return word * Long.SIZE + Long.numberOfTrailingZeros(free);
  }

  /** How many can be copied at once. */
  private int adjacent(int slot, int most) {
    int count = 1;
    while (count < most && next[slot + count - 1] == slot + count) {
      count++;
    }
    return count;
  }

  /** The system gives memory only for the slots that have been used. */
  private void grow() {
    if (next.length == 0) {
      words = budget.outsideHeap().apply(slots * Records.BYTES).asLongBuffer();
    }
    int length = Math.min(slots, next.length + next.length / 2 + slots / 64 + 1);
    times = Arrays.copyOf(times, length);
    next = Arrays.copyOf(next, length);
  }
}
