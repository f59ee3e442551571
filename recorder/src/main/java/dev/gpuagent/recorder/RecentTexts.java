package dev.gpuagent.recorder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The latest texts, in a ring outside the heap. Each is known by its place until the ring has come
 * round.
 */
final class RecentTexts {
  /** A text begins at a multiple of this, with its number and its length. */
  private static final int UNIT = 8;

  private final Budget budget;
  private final int units;
  private @Nullable ByteBuffer ring;

  /** Of all that have ever been written. A text's number is the low half of this at the time. */
  private volatile long writtenUnits = 1;

  RecentTexts(Budget budget) {
    this.budget = budget;
    units = budget.bytesFor(Budget.Share.RECENT_NAMES) / UNIT;
  }

  /** Gives its number, which is 0 if it is too long. */
  synchronized int add(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    int length = 1 + (bytes.length + UNIT - 1) / UNIT;
    if (length > units / 4) {
      return 0;
    }
    ring = ring == null ? budget.outsideHeap().apply(units * UNIT) : ring;
    long left = units - writtenUnits % units;
    long start = writtenUnits + (left < length ? left : 0);
    writtenUnits = start + length;
    int at = (int) (start % units) * UNIT;
    ring.putInt(at, (int) start).putInt(at + Integer.BYTES, bytes.length).put(at + UNIT, bytes);
    return (int) start;
  }

  /** Whether it will be there for most of a turn yet. */
  boolean isFresh(int number) {
    return ageOf(number) < units / 4;
  }

  /** Null if it is gone. */
  synchronized @Nullable String get(int number) {
    int at = Math.floorMod(writtenUnits - ageOf(number), units) * UNIT;
    if (ring == null || ageOf(number) > units || ring.getInt(at) != number) {
      return null;
    }
    byte[] bytes = new byte[ring.getInt(at + Integer.BYTES)];
    ring.get(at + UNIT, bytes);
    return new String(bytes, UTF_8);
  }

  private long ageOf(int number) {
    return Integer.toUnsignedLong((int) writtenUnits - number);
  }
}
