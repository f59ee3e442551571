package dev.gpuagent.backends.opencl;

/**
 * Notices work that no interception sees, such as that of a pointer from before the first attach: a
 * clFinish takes long, again and again, on a queue that was given nothing since the last one.
 */
final class EmptyFinishes {
  static final String REASON =
      "clFinish waits for work that the agent did not see enqueued, perhaps by an extension's"
          + " function that the program looked up before it was recorded";

  private static final long LONG_NS = 1_000_000;

  /** Fewer may have met a collection or a busy processor. */
  private static final int IN_A_ROW = 5;

  private static final long NEVER = Long.MIN_VALUE;

  private volatile long lastEnqueueNs = NEVER;
  private volatile long suspectedUntilNs = NEVER;
  private long lastQueue;
  private long lastStartNs;
  private long lastEndNs;
  private int strikes;

  /** A hook's call may be told after a later one that bytecode interception has seen. */
  void enqueued(long startNs) {
    if (startNs > lastEnqueueNs) {
      lastEnqueueNs = startNs;
    }
    if (startNs < suspectedUntilNs) {
      suspectedUntilNs = NEVER;
    }
  }

  synchronized void finished(long queue, long startNs, long endNs) {
    boolean wasEmpty = queue == lastQueue && lastEndNs <= startNs && lastEnqueueNs < lastStartNs;
    strikes = wasEmpty && endNs - startNs > LONG_NS ? strikes + 1 : 0;
    if (strikes >= IN_A_ROW && suspectedUntilNs == NEVER) {
      suspectedUntilNs = endNs;
    }
    lastQueue = queue;
    lastStartNs = startNs;
    lastEndNs = endNs;
  }

  /** Takes the time until which every call has been told. */
  boolean showWork(long toldUntilNs) {
    long untilNs = suspectedUntilNs;
    return untilNs != NEVER && untilNs <= toldUntilNs;
  }
}
