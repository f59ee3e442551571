package dev.gpuagent.analysis.findings;

import static dev.gpuagent.model.Units.bytes;
import static dev.gpuagent.model.Units.time;

import dev.gpuagent.analysis.findings.IdleTime.Cause;
import dev.gpuagent.model.CallKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Decides what the evidence on the calls is enough for, and what it costs. A call's time costs only
 * as far as the device stood idle for it.
 */
final class Rules {
  private static final int LOOP = 20;
  private static final int MANY = 100;
  private static final int REPEATS = 8;
  private static final long PAGEABLE_BYTES = 8 << 20;

  /** A driver that records a call takes a microsecond or two longer, and does not tell how much. */
  private static final long BRIEF_CALL_NS = 10_000;

  /** About what one large copy achieves over PCIe. */
  private static final long BULK_BYTES_PER_NS = 10;

  private static final String RESTORE =
      " If a kernel changes it, keep the original in a second buffer, and restore it by a copy on the device.";

  private final Collection<CallStats> calls;

  /** Each nanosecond of idle time goes to one finding at most, and is then taken out of this. */
  private final Map<Pieces, Long> unexplained;

  private final Extrapolation run;
  private final int processes;
  private final List<Draft> drafts = new ArrayList<>();

  Rules(
      Collection<CallStats> calls,
      Map<Pieces, Long> unexplained,
      Extrapolation run,
      int processes) {
    this.calls = calls;
    this.unexplained = unexplained;
    this.run = run;
    this.processes = processes;
  }

  /** Calls that can go altogether take their idle time first, then those that could overlap it. */
  List<Draft> apply() {
    calls.forEach(this::compiles);
    calls.forEach(this::memory);
    calls.forEach(this::copies);
    calls.forEach(this::waits);
    calls.forEach(this::launches);
    calls.forEach(this::throttled);
    return drafts;
  }

  private void compiles(CallStats call) {
    if (call.repeatedCompiles >= 2) {
      String evidence =
          call.key.call() + " compiled the same code again " + call.repeatedCompiles + " times.";
      add(Rule.REPEATED_COMPILE, call, take(call.avoidableByReuse), evidence);
    }
  }

  private void memory(CallStats call) {
    if (repeats(call.released, LOOP) && call.released >= 4 * call.peakLive) {
      String evidence =
          "%s buffers were allocated here and released again, at most %s of them at once."
              .formatted(call.released, call.peakLive);
      add(Rule.ALLOC_IN_LOOP, call, take(call.avoidable), evidence);
    }
  }

  private void copies(CallStats call) {
    double leftShare =
        uploads(call) ? 1 - (double) call.repeatedBytes / Math.max(1, call.bytes) : 1;
    if (leftShare < 0.5) {
      return;
    } else if (call.pageableBytes >= PAGEABLE_BYTES * processes) {
      pageable(call, leftShare);
    }
    // Copies that each wait for a launch cannot be gathered: their fault is the waiting.
    if (habit(call.smallCopies, MANY, call) && !mostly(call.copiesAwaitingLaunch, call.count)) {
      long onDeviceNs = call.savingOf(call.deviceNs - call.bytes / BULK_BYTES_PER_NS);
      String evidence =
          "%s copies moved under %s each, %s in all."
              .formatted(call.smallCopies, bytes(CallStats.SMALL_COPY_BYTES), bytes(call.bytes));
      addOverhead(Rule.SMALL_COPIES, call, onDeviceNs, evidence);
    } else if (repeats(call.blockingCopies, LOOP) && stalls(call)) {
      String evidence =
          " blocking copies held the thread up, so that it and the device worked in turn.";
      add(Rule.BLOCKING_COPY, call, take(call.avoidable), call.blockingCopies + evidence);
    }
  }

  /** Tells whether it has fired. */
  private boolean uploads(CallStats call) {
    long savedNs = call.savingOf(call.repeatedNs);
    long stalledNs = sum(call.avoidableByKeeping.within(unexplained));
    if (!repeats(call.repeatedUploads, REPEATS)
        || run.of(call.key.place(), savedNs + stalledNs) < run.wholeNs / 20) {
      return false;
    }
    String evidence =
        "%s uploads (%s) sent the same bytes to the same place as the one before."
            .formatted(call.repeatedUploads, bytes(call.repeatedBytes));
    long costNs = savedNs + take(call.avoidableByKeeping);
    if (mostly(call.repeatedUploads - call.doubtfulUploads, call.repeatedUploads)) {
      add(Rule.REPEATED_UPLOAD, call, costNs, evidence + " Kernels only read it between them.");
      return true;
    }
    long aroundNs = briefIdleNs(call, Cause.LAUNCH_DELAY) + briefIdleNs(call, Cause.JAVA_CODE);
    // The first few of each place only serve to compare the later ones with.
    double unflagged = Math.min(1.5, (double) call.count / (double) call.repeatedUploads);
    drafts.add(
        draft(
                Rule.REPEATED_UPLOAD,
                call,
                Math.round(unflagged * (costNs + aroundNs)),
                evidence + " Whether a kernel wrote there between them cannot be seen.")
            .advising(Rule.REPEATED_UPLOAD.advice + RESTORE)
            .asUpperBound());
    return true;
  }

  private void pageable(CallStats call, double share) {
    long pinnedBytes = calls.stream().mapToLong(other -> other.pinnedBytes).sum();
    long pinnedNs = calls.stream().mapToLong(other -> other.pinnedNs).sum();
    double ifPinnedNs =
        pinnedNs == 0
            ? call.pageableNs / 2.0
            : (double) call.pageableBytes * pinnedNs / pinnedBytes;
    String rate = pinnedNs == 0 ? "an assumed double rate" : "the rate of this run's pinned copies";
    String evidence =
        "%s went to or from pageable memory, such as a Java array, in %s. At %s it would take %s."
            .formatted(bytes(call.pageableBytes), time(call.pageableNs), rate, time(ifPinnedNs));
    add(
        Rule.PAGEABLE_COPY,
        call,
        call.savingOf((long) (share * (call.pageableNs - ifPinnedNs))),
        evidence);
  }

  private void waits(CallStats call) {
    if (habit(call.waitsForOneLaunch, LOOP, call) && stalls(call)) {
      String evidence =
          "%s waited for a single launch %s times, so that the thread and the device worked in turn."
              .formatted(call.key.call(), call.waitsForOneLaunch);
      add(Rule.SYNC_PER_LAUNCH, call, take(call.avoidable), evidence);
    }
  }

  private void launches(CallStats call) {
    if (call.key.kind() == CallKind.LAUNCH && habit(call.tinyKernels, MANY, call)) {
      String tiny = time(CallStats.TINY_KERNEL_NS);
      String evidence =
          "%s kernels ran for under %s each. Launching took %s, for %s of work."
              .formatted(call.tinyKernels, tiny, time(call.hostNs), time(call.deviceNs));
      addOverhead(Rule.TINY_KERNELS, call, 0, evidence);
    }
  }

  /** What making fewer calls saves: of the idle time around them, and so much on the device. */
  private void addOverhead(Rule rule, CallStats call, long onDeviceNs, String evidence) {
    long idleNs = take(call.avoidable) + briefIdleNs(call, Cause.LAUNCH_DELAY);
    // The code between the calls may be work that stays, but it is no finding of its own.
    long javaNs = briefIdleNs(call, Cause.JAVA_CODE);
    Long paceNs = call.paceNs();
    if (paceNs == null) {
      add(rule, call, idleNs + onDeviceNs, evidence);
    } else if (paceNs >= BRIEF_CALL_NS) {
      long beyondDeviceNs = Math.max(0, call.count * paceNs - call.deviceNs);
      add(rule, call, Math.min(idleNs, beyondDeviceNs) + onDeviceNs, evidence);
    } else {
      long mostNs = Math.min(idleNs + javaNs + call.savingOf(call.deviceNs), call.count * paceNs);
      String why = " A part of so brief a call is the cost of recording it.";
      drafts.add(draft(rule, call, mostNs, evidence + why).asUpperBound());
    }
  }

  /** Takes the brief delays, or bits of Java code, that come with each call from the line. */
  private long briefIdleNs(CallStats call, Cause cause) {
    long idleNs = 0;
    for (Map.Entry<Pieces, Long> left : unexplained.entrySet()) {
      IdleTime.Reason reason = left.getKey().reason;
      boolean its =
          reason.cause() == cause
              && (cause == Cause.JAVA_CODE || call.key.call().equals(reason.call()));
      if (its
          && left.getKey().brief
          && !reason.startUp()
          && Objects.equals(reason.site(), call.key.place().site())) {
        idleNs += left.setValue(0L);
      }
    }
    return idleNs;
  }

  private long take(AvoidableIdleTime avoidable) {
    Map<Pieces, Long> taken = avoidable.within(unexplained);
    taken.forEach((pieces, ns) -> unexplained.merge(pieces, -ns, Long::sum));
    return sum(taken);
  }

  private static long sum(Map<Pieces, Long> times) {
    return times.values().stream().reduce(0L, Long::sum);
  }

  private void throttled(CallStats call) {
    if (call.throttledNs >= 0.1 * call.deviceNs
        && run.of(call.key.place(), call.throttledNs) > 0.05 * run.wholeNs) {
      boolean hot = (call.throttleReasons & Throttling.HEAT) != 0;
      boolean power = (call.throttleReasons & Throttling.POWER) != 0;
      String why = hot ? "heat" : power ? "its power limit" : "a hardware slowdown";
      String evidence =
          "For %s of this line's work the GPU held its clock down because of %s."
              .formatted(time(call.throttledNs), why);
      // A kernel that waits for memory gains nothing from a faster core.
      drafts.add(
          draft(Rule.THROTTLED, call, call.savingOf(call.throttleCostNs), evidence).asUpperBound());
    }
  }

  /** What each of many processes does once is no loop. */
  private boolean repeats(long count, int threshold) {
    return count >= (long) threshold * processes;
  }

  private boolean habit(long count, int threshold, CallStats call) {
    return repeats(count, threshold) && mostly(count, call.count);
  }

  private static boolean mostly(long count, long all) {
    return count >= 0.8 * all;
  }

  private boolean stalls(CallStats call) {
    long leftNs = sum(call.avoidable.within(unexplained));
    return run.of(call.key.place(), leftNs) > run.wholeNs / 100;
  }

  private void add(Rule rule, CallStats call, long costNs, String evidence) {
    drafts.add(draft(rule, call, costNs, evidence));
  }

  private Draft draft(Rule rule, CallStats call, long costNs, String evidence) {
    return Draft.of(rule, call, run.of(call.key.place(), costNs), evidence, null);
  }
}
