package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.FlatRecord;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * When streams were being captured into graphs. Any thread may launch into a capture, and events
 * draw further streams in, so it tells neither apart. For any thread.
 */
final class Captures {
  /** Past this many, the oldest two become one. */
  private static final int KEPT = 512;

  /** By the end of each time with a capture: its start. They do not overlap. */
  private final NavigableMap<Long, Long> past = new TreeMap<>();

  private int open;
  private long openSinceNs;
  private long latestEndNs = Long.MIN_VALUE;

  synchronized void begin(long timeNs) {
    openSinceNs = open++ == 0 ? timeNs : Math.min(openSinceNs, timeNs);
  }

  /** One that began before the recording has lasted all the time. */
  synchronized void end(long timeNs) {
    long startNs = open == 0 ? Long.MIN_VALUE : openSinceNs;
    long endNs = timeNs;
    open = Math.max(0, open - 1);
    while (!past.isEmpty() && past.lastKey() >= startNs) {
      Map.Entry<Long, Long> overlapping = past.pollLastEntry();
      startNs = Math.min(startNs, overlapping.getValue());
      endNs = Math.max(endNs, overlapping.getKey());
    }
    past.put(endNs, startNs);
    latestEndNs = past.lastKey();
    if (past.size() > KEPT) {
      long oldestStartNs = past.pollFirstEntry().getValue();
      past.put(past.firstKey(), oldestStartNs);
    }
  }

  /** Whether the call's work may have gone into a graph, and so not to the device. */
  synchronized boolean mayHold(FlatRecord call) {
    Map.Entry<Long, Long> next =
        call.startNs > latestEndNs ? null : past.ceilingEntry(call.startNs);
    return (open > 0 && openSinceNs <= call.endNs)
        || (next != null && next.getValue() <= call.endNs);
  }
}
