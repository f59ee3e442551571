package dev.gpuagent.analysis.findings;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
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
  private final Map<@Nullable String, Holder> held = new HashMap<>();
  private List<Holder> atPeak = List.of();
  private long heldBytes;
  private long peakBytes;
  private long unseenUntilNs = Long.MIN_VALUE;

  Habits(int limit) {
    this.limit = limit;
  }

  long peakBytes() {
    return Math.max(heldBytes, peakBytes);
  }

  /** The largest first. */
  List<Holder> holdersAtPeak() {
    notePeak();
    return atPeak.stream().sorted(Comparator.comparingLong(Holder::bytes).reversed()).toList();
  }

  /** A call that is not on the timeline may have released anything, or launched before a wait. */
  void unseenUntil(long timeNs) {
    unseenUntilNs = Math.max(unseenUntilNs, timeNs);
    allocations.values().forEach(this::forget);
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
    boolean full = allocations.size() >= limit;
    step.stats.anyUntracked |= full;
    if (step.handle != 0 && !full) {
      // An address that comes back was freed in a way that we did not see.
      forget(allocations.put(step.handle, step));
      hold(step, 1);
    }
  }

  private void release(Step step) {
    Step allocation = allocations.remove(step.handle);
    if (allocation != null) {
      forget(allocation);
      allocation.stats.released++;
      step.avoidable = allocation.stats.avoidable;
    }
  }

  private void forget(@Nullable Step allocation) {
    if (allocation != null) {
      notePeak();
      hold(allocation, -1);
    }
  }

  private void hold(Step allocation, int buffers) {
    long bytes = buffers * allocation.bytes;
    CallStats stats = allocation.stats;
    stats.live += buffers;
    stats.liveBytes += bytes;
    stats.peakLive = Math.max(stats.peakLive, stats.live);
    Holder none = new Holder(allocation.site(), 0, 0);
    Holder before = held.getOrDefault(none.site(), none);
    held.put(
        none.site(), new Holder(none.site(), before.bytes() + bytes, before.count() + buffers));
    held.remove(none.site(), none);
    heldBytes += bytes;
  }

  private void notePeak() {
    if (heldBytes > peakBytes) {
      peakBytes = heldBytes;
      atPeak = List.copyOf(held.values());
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
