package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.Budget;
import java.nio.LongBuffer;

/**
 * Numbers by keys that count upwards, outside the heap. 0 stands for none. An entry lasts until it
 * is set to 0, unless it is the oldest of a few that compete for its place.
 */
final class IntTable {
  private static final int WAYS = 4;

  /** Each is a key in the high half, and its value. */
  private final LongBuffer entries;

  IntTable(Budget budget, int bytes) {
    entries = budget.outsideHeap().apply(bytes).asLongBuffer();
  }

  int get(int key) {
    long entry = entries.get(find(key));
    return keyOf(entry) == key ? (int) entry : 0;
  }

  void put(int key, int value) {
    int at = find(key);
    if (value != 0 || keyOf(entries.get(at)) == key) {
      entries.put(at, (long) key << Integer.SIZE | Integer.toUnsignedLong(value));
    }
  }

  /** The key's entry, or else the one that it should take. */
  private int find(int key) {
    int first = Math.floorMod(key, entries.limit() / WAYS) * WAYS;
    int best = first;
    int bestAge = Integer.MIN_VALUE;
    for (int at = first; at < first + WAYS; at++) {
      long entry = entries.get(at);
      int age = (int) entry == 0 ? Integer.MAX_VALUE : key - keyOf(entry);
      if (age == 0) {
        return at;
      } else if (age > bestAge) {
        best = at;
        bestAge = age;
      }
    }
    return best;
  }

  private static int keyOf(long entry) {
    return (int) (entry >> Integer.SIZE);
  }
}
