package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.RecordQueue;
import dev.gpuagent.recorder.Records;
import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * CUPTI's operations, waits and allocations whose calls are yet to be found, as flat records
 * outside the heap. They go round a chunk at a time, and a chunk outlasts a fault, so none is
 * reported twice.
 *
 * <p>A wait has its length as its {@code note}, and an allocation its address. The {@code task} has
 * the two correlation ids, and {@code endNs} is when the record came.
 */
final class Unjoined {
  /** More operations than one of CUPTI's buffers can have. */
  static final int BUFFER_RECORDS = 1024;

  static final int NONE = -1;
  private static final int REMOVED = -2;

  private final Correlations correlations;
  private final RecordQueue queue;
  private final Records chunk;
  private final boolean[] taken;

  // A hash table of the calls' keys. Each has a list of links, of which a record has two.
  private final int[] keys;
  private final int[] firsts;
  private final int[] nexts;
  private int mask;
  private int keysLeft;

  private final FlatRecord record = new FlatRecord();
  private int inChunk;

  /** Those of the chunk that may yet be put back. */
  private int untaken;

  Unjoined(Correlations correlations, RecordQueue queue) {
    this.correlations = correlations;
    this.queue = queue;
    // Each chunk costs a look at every call, and its own size in heap.
    taken = new boolean[Math.max(BUFFER_RECORDS, Math.min(2 * BUFFER_RECORDS, queue.room() / 6))];
    chunk = new Records(taken.length);
    keys = new int[Integer.highestOneBit(taken.length) * 8];
    firsts = new int[keys.length];
    nexts = new int[2 * taken.length];
    Arrays.fill(firsts, NONE);
    record.counted = true;
  }

  /** There must be room for an operation. */
  void add(FlatRecord found, int correlation, int otherCorrelation, long receivedNs) {
    found.form = FlatRecord.Form.UNATTRIBUTED;
    found.task =
        (long) (otherCorrelation == 0 ? correlation : otherCorrelation) << Integer.SIZE
            | Integer.toUnsignedLong(correlation);
    found.endNs = receivedNs;
    if (!isWait(found) || room() > 0) {
      queue.add(found);
    }
  }

  static boolean isWait(FlatRecord found) {
    return found.note != 0 && found.bytes == 0;
  }

  static boolean isMemory(FlatRecord found) {
    return found.note != 0 && found.bytes != 0;
  }

  static boolean isWork(FlatRecord found) {
    return found.note == 0;
  }

  static int correlationOf(FlatRecord found) {
    return (int) found.task;
  }

  int size() {
    return queue.size() + inChunk;
  }

  /** As if the whole chunk were put back. */
  int room() {
    return queue.room() - inChunk;
  }

  long bytes() {
    return queue.bytes();
  }

  /** Makes the oldest records the chunk, unless a fault has left one. Tells how many it has. */
  int nextChunk(int most) {
    if (inChunk == 0) {
      Arrays.fill(taken, false);
      int count = queue.peek(chunk, Math.min(most, taken.length));
      queue.drop(count);
      inChunk = count;
      untaken = count;
    }
    Arrays.fill(firsts, 0, mask + 1, NONE);
    mask = Math.min(firsts.length, Integer.highestOneBit(4 * inChunk + 1) * 2) - 1;
    keysLeft = 0;
    // Backwards, so that a call's records are in order.
    for (int i = inChunk - 1; i >= 0; i--) {
      int key = keyOf(i);
      int other = otherKeyOf(i);
      prepend(key, 2 * i);
      if (other != key) {
        prepend(other, 2 * i + 1);
      }
    }
    return inChunk;
  }

  /** The link to the first of a call's records in the chunk, or NONE. */
  int of(int key) {
    return Math.max(NONE, firsts[slotOf(key)]);
  }

  /** The same, for the last time. */
  int removeAllOf(int key) {
    int slot = slotOf(key);
    int first = Math.max(NONE, firsts[slot]);
    if (first != NONE) {
      firsts[slot] = REMOVED;
      keysLeft--;
    }
    return first;
  }

  /** The link to the same call's next record, or NONE. */
  int after(int link) {
    return nexts[link];
  }

  static int indexOf(int link) {
    return link >> 1;
  }

  /** Whether any record from this link on is an operation. */
  boolean hasWork(int first) {
    int link = first;
    while (link != NONE && chunk.note(indexOf(link)) != 0) {
      link = nexts[link];
    }
    return link != NONE;
  }

  boolean lacksCalls() {
    return keysLeft > 0;
  }

  /** The record is good until the next call. */
  FlatRecord get(int index) {
    return chunk.get(index, record);
  }

  /** False if it was taken before. */
  boolean take(int index) {
    boolean first = !taken[index];
    taken[index] = true;
    untaken -= first ? 1 : 0;
    return first;
  }

  /** Ends the chunk. What no one has taken, and the test leaves alone, goes round again. */
  void putBackUnless(IntPredicate givenUp) {
    for (int i = 0; i < inChunk; i++) {
      if (!taken[i] && !givenUp.test(i)) {
        queue.add(chunk, i, i + 1, 0);
        take(i);
      }
    }
    inChunk = 0;
  }

  /** Whether a record must go, so that the rest of its chunk and one more buffer find room. */
  boolean isInTheWay() {
    return queue.room() - untaken < BUFFER_RECORDS;
  }

  int keyOf(int index) {
    return correlations.keyOf((int) chunk.task(index));
  }

  int otherKeyOf(int index) {
    return correlations.keyOf((int) (chunk.task(index) >>> Integer.SIZE));
  }

  /** Nothing more will come for its call. */
  void unlink(FlatRecord found) {
    correlations.link(correlationOf(found), 0);
  }

  private void prepend(int key, int link) {
    int slot = slotOf(key);
    keysLeft += firsts[slot] == NONE ? 1 : 0;
    nexts[link] = firsts[slot];
    keys[slot] = key;
    firsts[slot] = link;
  }

  private int slotOf(int key) {
    int slot = ((key * 0x9E3779B9) >>> 16) & mask;
    while (firsts[slot] != NONE && keys[slot] != key) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
