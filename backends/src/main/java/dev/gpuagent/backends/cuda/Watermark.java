package dev.gpuagent.backends.cuda;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The time before which no more records are expected. CUPTI puts a call's records into a buffer
 * during the call, so they have all come once every buffer requested by then is back.
 */
final class Watermark {
  private static final int MAX_MARKS = 1024;

  /** A buffer that this many later ones have overtaken was discarded. */
  private static final int MAX_OVERTAKEN = 4096;

  private final Deque<Mark> marks = new ArrayDeque<>();
  private final NavigableSet<Long> early = new TreeSet<>();
  private long awaited;
  private long discardedBefore;
  private long timeNs;

  private record Mark(long timeNs, long requested) {}

  Watermark(long nowNs, long requested) {
    timeNs = nowNs;
    awaited = requested;
  }

  /** Notes how many buffers had been requested by a time. */
  void mark(long atNs, long requested) {
    if (marks.size() >= MAX_MARKS || (!marks.isEmpty() && marks.getLast().requested == requested)) {
      marks.removeLast();
    }
    marks.add(new Mark(atNs, requested));
  }

  void received(long sequence) {
    if (sequence >= awaited) {
      early.add(sequence);
    }
    skipTo(early.size() > MAX_OVERTAKEN ? early.first() : Math.min(sequence, discardedBefore));
  }

  /** Some of the buffers requested so far will never come. Others may still lie unread. */
  void discarded(long requested) {
    discardedBefore = requested;
  }

  /** No buffer lies unread. */
  void drained() {
    skipTo(discardedBefore);
  }

  /** Whether so many buffers are back. */
  boolean hasAll(long requested) {
    return awaited >= requested;
  }

  long timeNs() {
    while (!marks.isEmpty() && marks.element().requested <= awaited) {
      timeNs = marks.remove().timeNs;
    }
    return timeNs;
  }

  private void skipTo(long sequence) {
    if (sequence > awaited) {
      awaited = sequence;
      early.headSet(sequence).clear();
    }
    while (early.remove(awaited)) {
      awaited++;
    }
  }
}
