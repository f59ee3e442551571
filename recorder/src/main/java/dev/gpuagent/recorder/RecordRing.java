package dev.gpuagent.recorder;

import dev.gpuagent.model.CallKind;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The way from a few of the program's threads to the totals. Those threads share its monitor for
 * one copy, and share nothing with the reader.
 */
final class RecordRing {
  static final int FULL = -1;
  static final int CLOSED = -2;

  /** The most records that one fault can cost. */
  private static final int RUN = 512;

  final int capacity;

  /** The calls that may have run kernels. It is read without the monitor. */
  long launches;

  private final AtomicInteger written = new AtomicInteger();
  private volatile int taken;

  /** Empty until it is first used. */
  private Records records = new Records(0);

  private int readAt;

  private int writeAt;
  private boolean closed;
  private long operations;

  /** Takes records that all go one way. */
  interface Reader {
    void take(Records records, int from, int to);
  }

  RecordRing(int bytes) {
    capacity = bytes / Records.BYTES;
  }

  /** Gives the number of records that now wait, or why it did not take this one. */
  synchronized int offer(FlatRecord record) {
    int count = written.get();
    int waiting = count - taken;
    if (closed || waiting == capacity) {
      return closed ? CLOSED : FULL;
    }
    if (records.words.length == 0) {
      records = new Records(capacity);
    }
    boolean isLaunch = record.callKind == CallKind.LAUNCH || record.callKind == CallKind.LIBRARY;
    boolean owed = !record.counted && record.isOperation();
    records.set(writeAt, record);
    written.lazySet(count + 1);
    // Nothing from here on can throw.
    writeAt = writeAt + 1 == capacity ? 0 : writeAt + 1;
    operations += owed ? 1 : 0;
    launches += isLaunch ? 1 : 0;
    record.counted = true;
    return waiting + 1;
  }

  int size() {
    return written.get() - taken;
  }

  /** Hands over the oldest, and none twice, even after a fault. For one thread at a time. */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  void drain(int most, Reader reader) {
    for (int left = most, count; left > 0; left -= count) {
      count = records.endOfRun(readAt, Math.min(capacity, readAt + Math.min(left, RUN))) - readAt;
      try {
        reader.take(records, readAt, readAt + count);
      } finally {
        readAt = (readAt + count) % capacity;
        taken += count;
      }
    }
  }

  /** How many operations have come through it. */
  synchronized long operations() {
    return operations;
  }

  synchronized void close() {
    closed = true;
  }
}
