package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.Budget;

/**
 * Tells which call a record of CUPTI's is for. A Java call goes by the id that it pushed, which a
 * link ties to CUPTI's correlation id. A native call goes by that id itself. Keys of the first kind
 * are odd.
 */
final class Correlations {
  /** Calls that were counted as untimed, until their operation has come. */
  final KeySet counted;

  /** Those whose work was given up as unattributed, in case they come after all. */
  final KeySet disowned;

  /** Those that were reported and are no longer kept, in case more work comes. */
  final KeySet forgotten;

  private final IntTable links;

  Correlations(Budget budget, int bytes) {
    links = new IntTable(budget, bytes / 2);
    counted = new KeySet(budget, bytes / 8 * 3);
    disowned = new KeySet(budget, bytes / 16);
    forgotten = new KeySet(budget, bytes / 16);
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
}
