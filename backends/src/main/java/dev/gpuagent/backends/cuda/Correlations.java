package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.Budget;

/**
 * Tells which call a record of CUPTI's is for. A Java call goes by the id that it pushed, which a
 * link ties to CUPTI's correlation id. A native call goes by that id itself. Keys of the first kind
 * are odd.
 */
final class Correlations {
  private final IntTable links;

  /** A bit for each call that was counted as untimed, until its operation has come. */
  private final IntTable counted;

  Correlations(Budget budget, int bytes) {
    links = new IntTable(budget, bytes / 2);
    counted = new IntTable(budget, bytes / 2);
  }

  /** A record has its id in place of an event, or else a correlation id in place of a marker. */
  static int keyOf(long id, long correlation) {
    return id != 0 ? (int) id << 1 | 1 : (int) correlation << 1;
  }

  static boolean isLinked(int key) {
    return (key & 1) != 0;
  }

  /** An id of 0 undoes it. */
  void link(int correlation, long id) {
    links.put(correlation, id == 0 ? 0 : keyOf(id, 0));
  }

  int keyOf(int correlation) {
    int linked = links.get(correlation);
    return linked != 0 ? linked : keyOf(0, correlation);
  }

  /** Tells whether the call was counted before. For any thread. */
  synchronized boolean setCounted(int key, boolean yes) {
    int word = key >>> 5;
    int bit = 1 << (key & 31);
    int bits = counted.get(word);
    counted.put(word, yes ? bits | bit : bits & ~bit);
    return (bits & bit) != 0;
  }
}
