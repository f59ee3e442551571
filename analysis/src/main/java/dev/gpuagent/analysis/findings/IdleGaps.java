package dev.gpuagent.analysis.findings;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.analysis.Window;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.GcPause;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Explains each gap between a device's operations by what the thread that ended it was doing. The
 * time from the first call to the first operation is a gap too. Takes the moments of one process in
 * order of their start.
 */
final class IdleGaps {
  // What one thread keeps: a few entries however many threads there are, and no more than a gap
  // needs.
  private static final int LEAST_HISTORY = 16;
  private static final int CALLS = 512;
  private static final int SAMPLES = 4096;

  /** A device operation. */
  record Run(long startNs, long endNs, @Nullable Step launch) {}

  /** A thread's stack. */
  record Sample(long startNs, long weightNs, Pieces.Sight sight) {}

  private final IdleTotals idle;
  private final int limit;
  private final long shiftNs;

  /** For each device, the operation that ends last so far. */
  private final Map<Integer, Run> latest = new HashMap<>();

  private final Map<Integer, Long> firstUseNs = new HashMap<>();

  private final Map<Long, Recent<Step>> histories = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Long, Recent<Sample>> samples = new LinkedHashMap<>(16, 0.75f, true);
  private final Recent<GcPause> pauses = new Recent<>();

  /** Of all threads, as one often sets up what another launches. */
  private final Recent<Step> startUp = new Recent<>();

  private long firstCallNs = Long.MAX_VALUE;
  private long unseenUntilNs = Long.MIN_VALUE;

  private static final class Recent<T> {
    final Deque<T> newestFirst = new ArrayDeque<>();
    boolean forgotAny;

    void add(T item, int most) {
      newestFirst.addFirst(item);
      while (newestFirst.size() > most) {
        newestFirst.removeLast();
        forgotAny = true;
      }
    }
  }

  /** It remembers about {@code limit} calls, and as many samples. */
  IdleGaps(IdleTotals idle, int limit, long shiftNs) {
    this.idle = idle;
    this.limit = limit;
    this.shiftNs = shiftNs;
  }

  void add(Step step) {
    remember(histories, step.thread, step, CALLS);
    if (latest.isEmpty()) {
      firstCallNs = Math.min(firstCallNs, step.startNs);
      startUp.add(step, limit);
    }
  }

  void add(long thread, Sample sample) {
    remember(samples, thread, sample, SAMPLES);
  }

  void add(GcPause pause) {
    pauses.add(pause, CALLS);
  }

  void unseenUntil(long timeNs) {
    unseenUntilNs = Math.max(unseenUntilNs, timeNs);
  }

  void add(Run run, int device) {
    Run before = latest.get(device);
    boolean first = latest.isEmpty() && unseenUntilNs == Long.MIN_VALUE;
    long fromNs =
        before != null ? before.endNs : first ? Math.min(firstCallNs, run.startNs) : run.startNs;
    if (before == null) {
      firstUseNs.put(device, fromNs);
    } else if (before.launch != null
        && run.launch != null
        && run.launch.stats.key.kind() != CallKind.COPY) {
      before.launch.stats.overtakenNs +=
          Math.max(0, Math.min(before.endNs, run.endNs) - run.startNs);
    }
    if (fromNs < unseenUntilNs) {
      // What looks like a gap may be full of work that is not on the timeline.
      fromNs = Math.max(fromNs, run.startNs);
    }
    Step launch = run.launch;
    if (run.startNs > fromNs) {
      Gap gap = new Gap(idle, pauses.newestFirst, shiftNs, fromNs, run.startNs, first);
      if (launch == null) {
        gap.unknown();
      } else {
        Recent<Step> history =
            first ? startUp : histories.getOrDefault(launch.thread, new Recent<>());
        explain(gap, launch, before == null ? null : before.launch, history);
      }
    }
    if (before == null || run.endNs > before.endNs) {
      latest.put(device, run);
    }
    startUp.newestFirst.clear();
    if (launch != null) {
      launch.stats.aloneNs += Math.max(0, run.endNs - Math.max(fromNs, run.startNs));
    }
    idle.activeNs += Math.max(0, run.endNs - fromNs);
  }

  Stream<Window> spans() {
    return latest.entrySet().stream()
        .map(
            each ->
                new Window(
                    requireNonNull(firstUseNs.get(each.getKey())) + shiftNs,
                    each.getValue().endNs + shiftNs));
  }

  /** Goes back through the calls, past the gap's start to the launch of the work before it. */
  private void explain(Gap gap, Step launch, @Nullable Step earlier, Recent<Step> history) {
    boolean handOver = earlier != null && earlier.thread != launch.thread;
    gap.delayAfter(launch);
    Step next = launch;
    for (Step step : history.newestFirst) {
      if (step.startNs >= next.startNs) {
        continue;
      }
      gap.javaCode(step, next, handOver || step.thread != next.thread, samplesOf(next));
      if (gap.isExplained() && (earlier == null || step.startNs < earlier.startNs)) {
        return;
      }
      gap.call(step, next);
      if (gap.isExplained() && step.blocks) {
        // Coming sooner to this call would only make it wait longer.
        return;
      }
      next = step;
    }
    if (history.forgotAny) {
      gap.unknown();
    } else {
      gap.javaCode(null, next, handOver, samplesOf(next));
    }
  }

  private Iterable<Sample> samplesOf(Step step) {
    Recent<Sample> its = samples.get(step.thread);
    return its == null ? List.of() : its.newestFirst;
  }

  /** The threads share the limit, and the one that has been quiet the longest goes first. */
  private <T> void remember(Map<Long, Recent<T>> threads, long thread, T item, int most) {
    Recent<T> its = threads.computeIfAbsent(thread, unused -> new Recent<>());
    its.add(item, Math.min(most, Math.max(LEAST_HISTORY, limit / threads.size())));
    if (threads.size() > limit / LEAST_HISTORY) {
      threads.remove(threads.keySet().iterator().next());
    }
  }
}
