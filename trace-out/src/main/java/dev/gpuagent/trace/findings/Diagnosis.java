package dev.gpuagent.trace.findings;

import dev.gpuagent.trace.model.CappedMap;
import java.util.List;

/** Gathers evidence from the timelines of any number of processes, and draws the findings. */
public final class Diagnosis {
  private static final int WINDOW = 65_536;
  private static final int MIN_WINDOW = 2048;

  private final IdleLedger idle = new IdleLedger();
  private final CappedMap<CallStats.Key, CallStats> stats =
      new CappedMap<>(
          20_000, key -> new CallStats.Key(null, "other calls", key.kind()), CallStats::new);

  int holdingTimelines;
  private int processes;

  public Timeline newTimeline() {
    processes++;
    return new Timeline(this, idle);
  }

  public List<IdleTime> idleTimes() {
    return idle.longestFirst();
  }

  /** The costliest first. */
  public List<Finding> findings() {
    return new Rules(stats.entries().values(), idle, processes).apply();
  }

  CallStats stats(CallStats.Key key) {
    return stats.get(key);
  }

  /** Timelines that are read side by side share one budget of memory. */
  int window() {
    return Math.max(MIN_WINDOW, WINDOW / holdingTimelines);
  }
}
