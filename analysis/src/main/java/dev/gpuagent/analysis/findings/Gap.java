package dev.gpuagent.analysis.findings;

import dev.gpuagent.analysis.findings.IdleGaps.Sample;
import dev.gpuagent.analysis.findings.IdleTime.Cause;
import dev.gpuagent.analysis.findings.IdleTime.Reason;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.StackSample;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts one gap into pieces from its end backwards, and notes which calls could give them back. */
final class Gap {
  private static final Set<CallKind> AVOIDABLE =
      Set.of(CallKind.ALLOCATE, CallKind.RELEASE, CallKind.COMPILE);

  private record Piece(Pieces like, long nanoseconds) {}

  private final IdleTotals idle;
  private final Deque<GcPause> pauses;
  private final long shiftNs;
  private final long fromNs;
  private final boolean startUp;

  /** Those cut so far that no hidden call would overlap yet. The delay comes first. */
  private final Deque<Piece> open = new ArrayDeque<>(4);

  private long cursorNs;
  private @Nullable Pieces longestJava;
  private long longestJavaNs;

  /** Pauses come newest first. The shift turns a time into one since the start. */
  Gap(
      IdleTotals idle,
      Deque<GcPause> pauses,
      long shiftNs,
      long fromNs,
      long toNs,
      boolean startUp) {
    this.idle = idle;
    this.pauses = pauses;
    this.shiftNs = shiftNs;
    this.fromNs = fromNs;
    this.startUp = startUp;
    cursorNs = toNs;
  }

  boolean isExplained() {
    return cursorNs <= fromNs;
  }

  /** All that is left. */
  void unknown() {
    if (!isExplained()) {
      idle.add(IdleTotals.UNKNOWN, Place.UNKNOWN, false, fromNs + shiftNs, cursorNs - fromNs);
    }
  }

  void delayAfter(Step launch) {
    long nanoseconds = retreatTo(launch.startNs);
    if (nanoseconds > 0) {
      inside(Cause.LAUNCH_DELAY, launch, nanoseconds);
    }
  }

  /** Back to the end of the previous call, or without one to the gap's start. */
  void javaCode(@Nullable Step previous, Step next, boolean handOver, Iterable<Sample> samples) {
    long toNs = cursorNs;
    long nanoseconds = retreatTo(previous == null ? fromNs : previous.endNs);
    nanoseconds -= paused(previous, next, toNs);
    if (nanoseconds <= 0) {
      return;
    }
    Pieces like = cut(between(Cause.JAVA_CODE, previous, next), next, handOver, nanoseconds);
    like.isWithinLibrary |=
        previous != null && next.isOneOfSeveral && previous.path.equals(next.path);
    open.add(new Piece(like, nanoseconds));
    if (nanoseconds > longestJavaNs) {
      longestJava = like;
      longestJavaNs = nanoseconds;
    }
    for (Sample sample : samples) {
      if (sample.startNs() < cursorNs) {
        break;
      } else if (sample.startNs() < toNs) {
        idle.see(like, sample.sight(), sample.weightNs());
      }
    }
  }

  /**
   * Back to the start of a call. Without the call, the thread would have come sooner by all its
   * length: by the part within the gap, and by the part that the device's work hid. That part would
   * overlap what followed the call, as far as the gap goes.
   */
  void call(Step step, Step next) {
    long toNs = cursorNs;
    long exposedNs = retreatTo(step.startNs);
    CallKind kind = step.stats.key.kind();
    if (step.blocks || AVOIDABLE.contains(kind)) {
      overlapLater(step, Math.min(step.endNs, fromNs) - step.startNs);
    }
    // A pause also holds a thread that is on its way back from a native call.
    exposedNs -= paused(step, next, toNs);
    if (exposedNs > 0) {
      Cause cause = kind == CallKind.COMPILE ? Cause.COMPILING : Cause.BLOCKING_CALL;
      Pieces like = inside(cause, step, exposedNs);
      step.avoidable.add(like, step.blocks ? longestJava : null, exposedNs);
    }
  }

  private void overlapLater(Step step, long hiddenNs) {
    for (long leftNs = hiddenNs; leftNs > 0 && !open.isEmpty(); ) {
      Piece piece = open.remove();
      long nanoseconds = Math.min(leftNs, piece.nanoseconds);
      step.avoidable.add(piece.like, longestJava, nanoseconds);
      leftNs -= nanoseconds;
      if (nanoseconds < piece.nanoseconds) {
        open.addFirst(new Piece(piece.like, piece.nanoseconds - nanoseconds));
      }
    }
  }

  private Pieces inside(Cause cause, Step step, long nanoseconds) {
    CallStats.Key key = step.stats.key;
    Reason reason = new Reason(cause, step.site(), key.call(), null, startUp);
    Pieces like = cut(reason, step, false, nanoseconds);
    Pieces.Sight sight = new Pieces.Sight(StackSample.State.RUNNING, step.path, key.place());
    idle.see(like, sight, nanoseconds);
    open.add(new Piece(like, nanoseconds));
    return like;
  }

  /** Counts the pauses from the cursor to that time. */
  private long paused(@Nullable Step previous, Step next, long toNs) {
    long pausedNs = 0;
    for (GcPause pause : pauses) {
      if (pause.endNs() <= cursorNs) {
        break;
      }
      pausedNs += Math.max(0, Math.min(toNs, pause.endNs()) - Math.max(cursorNs, pause.startNs()));
    }
    // Pauses are known to the millisecond, so two in a row can overlap.
    pausedNs = Math.min(pausedNs, toNs - cursorNs);
    if (pausedNs > 0) {
      cut(between(Cause.GC_PAUSE, previous, next), next, false, pausedNs);
    }
    return pausedNs;
  }

  private Pieces cut(Reason reason, Step call, boolean handOver, long nanoseconds) {
    return idle.add(reason, call.stats.key.place(), handOver, cursorNs + shiftNs, nanoseconds);
  }

  private Reason between(Cause cause, @Nullable Step previous, Step next) {
    return new Reason(cause, previous == null ? null : previous.site(), null, next.site(), startUp);
  }

  private long retreatTo(long timeNs) {
    long nanoseconds = Math.max(0, cursorNs - Math.max(fromNs, timeNs));
    cursorNs -= nanoseconds;
    return nanoseconds;
  }
}
