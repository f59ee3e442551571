package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.Budget;

/** A bit for each of the latest keys of calls, outside the heap. For any thread. */
final class KeySet {
  private final IntTable words;

  /** Most recordings never add one. */
  private volatile boolean used;

  KeySet(Budget budget, int bytes) {
    words = new IntTable(budget, bytes);
  }

  synchronized void add(int key) {
    used = true;
    words.put(key >>> 5, words.get(key >>> 5) | bitOf(key));
  }

  synchronized boolean contains(int key) {
    return (words.get(key >>> 5) & bitOf(key)) != 0;
  }

  /** Tells whether it was there. */
  boolean remove(int key) {
    return used && clear(key);
  }

  private synchronized boolean clear(int key) {
    int bits = words.get(key >>> 5);
    words.put(key >>> 5, bits & ~bitOf(key));
    return (bits & bitOf(key)) != 0;
  }

  private static int bitOf(int key) {
    return 1 << (key & 31);
  }
}
