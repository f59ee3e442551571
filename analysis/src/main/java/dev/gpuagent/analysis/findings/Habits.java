package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.SiteRules;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows what one process allocates, compiles and waits for. Takes calls in order of start. */
final class Habits {
  private static final int SEVERAL = 2;

  private final int limit;
  private final Map<Long, Step> allocations = new HashMap<>();
  private final Set<Long> compiled = new HashSet<>();
  private final Map<Long, Integer> launchesSinceWait = new HashMap<>();
  private long unseenUntilNs = Long.MIN_VALUE;

  /** Null once the trace is known to tell of memory itself. */
  @Nullable TimelineMemory memory;

  Habits(SiteRules rules, Limits limits) {
    limit = limits.tracked();
    memory = new TimelineMemory(rules, limits);
  }

  /** A call that is not on the timeline may have released anything, or launched before a wait. */
  void unseenUntil(long timeNs) {
    unseenUntilNs = Math.max(unseenUntilNs, timeNs);
    allocations.values().forEach(allocation -> hold(allocation, -1, timeNs));
    allocations.clear();
    launchesSinceWait.clear();
  }

  void add(Step step) {
    if (step.startNs <= unseenUntilNs) {
      return;
    }
    switch (step.stats.key.kind()) {
      case ALLOCATE -> allocate(step);
      case RELEASE -> release(step);
      case COMPILE -> compile(step);
      case LAUNCH, LIBRARY -> {
        if (memory != null) {
          memory.launched();
        }
        if (launchesSinceWait.size() > limit) {
          launchesSinceWait.clear();
        }
        launchesSinceWait.merge(step.thread, step.stats.launchesGraphs ? SEVERAL : 1, Integer::sum);
      }
      case WAIT -> {
        if (Objects.equals(launchesSinceWait.remove(step.thread), 1)) {
          step.stats.waitsForOneLaunch++;
        }
      }
      case COPY -> {
        if (step.blocks && launchesSinceWait.remove(step.thread) != null) {
          step.stats.copiesAwaitingLaunch++;
        }
      }
      default -> {}
    }
  }

  private void allocate(Step step) {
    if (step.handle != 0 && allocations.size() < limit) {
      // An address that comes back was freed in a way that we did not see.
      hold(allocations.put(step.handle, step), -1, step.endNs);
      hold(step, 1, step.endNs);
    } else if (step.handle != 0 && memory != null) {
      memory.unfollowed++;
    }
  }

  private void release(Step step) {
    Step allocation = allocations.remove(step.handle);
    if (allocation != null) {
      hold(allocation, -1, step.startNs);
      allocation.stats.released++;
      step.avoidable = allocation.stats.avoidable;
    }
  }

  private void hold(@Nullable Step allocation, int buffers, long timeNs) {
    if (allocation == null) {
      return;
    }
    CallStats stats = allocation.stats;
    stats.live += buffers;
    stats.peakLive = Math.max(stats.peakLive, stats.live);
    if (memory != null) {
      memory.add(allocation, buffers, timeNs);
    }
  }

  private void compile(Step step) {
    if (compiled.contains(step.handle)) {
      step.stats.repeatedCompiles++;
      step.avoidable = step.stats.avoidableByReuse;
    } else if (step.handle != 0 && compiled.size() < limit) {
      compiled.add(step.handle);
    }
  }
}
