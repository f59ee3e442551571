package dev.gpuagent.backends.cuda;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.RecordQueue;
import dev.gpuagent.recorder.Records;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  private final Correlations correlations;
  private final RecordQueue queue;
  private final Records chunk;
  private final boolean[] taken;
  private final Map<Integer, List<Integer>> byCall = new HashMap<>();
  private final FlatRecord record = new FlatRecord();
  private int inChunk;

  /** Those of the chunk that may yet be put back. */
  private int untaken;

  /** No key of the chunk is higher, which rules out most of a backlog at a glance. */
  private int highestKey;

  Unjoined(Correlations correlations, RecordQueue queue) {
    this.correlations = correlations;
    this.queue = queue;
    // Each chunk costs a look at every call, and its own size in heap.
    taken = new boolean[Math.max(BUFFER_RECORDS, Math.min(2 * BUFFER_RECORDS, queue.room() / 6))];
    chunk = new Records(taken.length);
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
    byCall.clear();
    highestKey = Integer.MIN_VALUE;
    for (int i = 0; i < inChunk; i++) {
      int key = keyOf(get(i));
      int other = otherKeyOf(record);
      byCall.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(i);
      highestKey = Math.max(highestKey, Math.max(key, other));
      if (other != key) {
        byCall.computeIfAbsent(other, unused -> new ArrayList<>(1)).add(i);
      }
    }
    return inChunk;
  }

  /** Where in the chunk a call's records are. */
  List<Integer> of(int key) {
    return key > highestKey ? List.of() : byCall.getOrDefault(key, List.of());
  }

  /** The same, for the last time. */
  List<Integer> removeAllOf(int key) {
    return requireNonNullElse(byCall.remove(key), List.of());
  }

  boolean lacksCalls() {
    return !byCall.isEmpty();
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

  int keyOf(FlatRecord found) {
    return correlations.keyOf(correlationOf(found));
  }

  int otherKeyOf(FlatRecord found) {
    return correlations.keyOf((int) (found.task >>> Integer.SIZE));
  }

  /** Nothing more will come for its call. */
  void unlink(FlatRecord found) {
    correlations.link(correlationOf(found), 0);
  }
}
