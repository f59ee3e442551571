package dev.gpuagent.recorder;

import static dev.gpuagent.recorder.Records.WORDS;

import java.nio.IntBuffer;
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

  /** By slot: the next of its queue, or the next that is free. It grows with what is used. */
  int[] next = {};

  final Records single = new Records(1);
  int firstFree = NONE;
  int used;

  private final Budget budget;
  private final int slots;
  private LongBuffer words = LongBuffer.allocate(0);
  private IntBuffer times = IntBuffer.allocate(0);
  private volatile int lent;

  RecordPool(Budget budget, int bytes) {
    this.budget = budget;
    slots = bytes / SLOT_BYTES;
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

  /** Fills the first free slots, which stay free, and gives the last. There must be room. */
  int write(Records records, int from, int to, long nowNs) {
    if (slots - used < to - from) {
      throw new IllegalStateException("no room for records");
    }
    while (next.length - used < to - from) {
      grow();
    }
    int last = NONE;
    for (int done = from, slot = firstFree; done < to; slot = next[last]) {
      int count = adjacent(slot, to - done);
      words.put(slot * WORDS, records.words, done * WORDS, count * WORDS);
      for (int i = 0; i < count; i++) {
        times.put(slot + i, (int) (nowNs >> TIME_SHIFT));
      }
      done += count;
      last = slot + count - 1;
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
    return nowNs - ((long) ((int) (nowNs >> TIME_SHIFT) - times.get(slot)) << TIME_SHIFT);
  }

  /** Slots are mostly freed in the order that they were taken, so many can be copied at once. */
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
      times = budget.outsideHeap().apply(slots * Integer.BYTES).asIntBuffer();
    }
    int[] more = Arrays.copyOf(next, Math.min(slots, next.length + slots / 64 + 1));
    for (int slot = next.length; slot < more.length; slot++) {
      more[slot] = slot + 1;
    }
    more[more.length - 1] = firstFree;
    firstFree = next.length;
    next = more;
  }
}
