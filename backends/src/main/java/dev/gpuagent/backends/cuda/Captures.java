package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.FlatRecord;

/**
 * When streams were being captured into graphs. Any thread may launch into a capture, and events
 * draw further streams in, so it tells neither apart. For any thread.
 */
final class Captures {
  private int open;
  private long latestEndNs = Long.MIN_VALUE;

  synchronized void begin() {
    open++;
  }

  synchronized void end(long timeNs) {
    open = Math.max(0, open - 1);
    latestEndNs = Math.max(latestEndNs, timeNs);
  }

  /** Whether the call's work may have gone into a graph, and so not to the device. */
  synchronized boolean mayHold(FlatRecord call) {
    return open > 0 || call.startNs <= latestEndNs;
  }
}
