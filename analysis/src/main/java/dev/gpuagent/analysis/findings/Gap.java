package dev.gpuagent.analysis.findings;

import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.StackSample;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Cuts one gap into pieces from its end backwards, and notes which calls could give them back. */
final class Gap {
  private record Piece(Pieces like, long nanoseconds) {}

  private final IdleTotals idle;
  private final Deque<Moment.Pause> pauses;
  private final Map<Long, Deque<Moment.Sample>> samples;
  private final long shiftNs;

  /** Those cut so far that no hidden call has claimed. The delay comes first. */
  private final Deque<Piece> open = new ArrayDeque<>();

  private long fromNs;
  private long cursorNs;
  private boolean startUp;
  private @Nullable Pieces longestJava;
  private long longestJavaNs;

  /** Pauses and samples come newest first. The shift turns a time into one since the start. */
  Gap(
      IdleTotals idle,
      Deque<Moment.Pause> pauses,
      Map<Long, Deque<Moment.Sample>> samples,
      long shiftNs) {
    this.idle = idle;
    this.pauses = pauses;
    this.samples = samples;
    this.shiftNs = shiftNs;
  }

  void begin(long startNs, long endNs, boolean beforeFirstOperation) {
    fromNs = startNs;
    cursorNs = endNs;
    startUp = beforeFirstOperation;
    open.clear();
    longestJava = null;
    longestJavaNs = 0;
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

  void delayAfter(Moment.Step launch) {
    long nanoseconds = retreatTo(launch.startNs());
    if (nanoseconds > 0) {
      inside(IdleTime.Cause.LAUNCH_DELAY, launch, nanoseconds);
    }
  }

  /** Back to the end of the previous call, or without one to the gap's start. */
  void javaCode(Moment.@Nullable Step previous, Moment.Step next, boolean handOver) {
    long toNs = cursorNs;
    long nanoseconds = retreatTo(previous == null ? fromNs : previous.endNs);
    nanoseconds -= paused(previous, next, toNs);
    if (nanoseconds <= 0) {
      return;
    }
    Pieces like =
        idle.add(
            between(IdleTime.Cause.JAVA_CODE, previous, next),
            next.stats.key.place(),
            handOver,
            cursorNs + shiftNs,
            nanoseconds);
    open.add(new Piece(like, nanoseconds));
    if (nanoseconds > longestJavaNs) {
      longestJava = like;
      longestJavaNs = nanoseconds;
    }
    Deque<Moment.Sample> its = samples.get(next.thread);
    if (its != null) {
      for (Moment.Sample sample : its) {
        if (sample.startNs() < cursorNs) {
          break;
        } else if (sample.startNs() < toNs) {
          idle.see(like, sample.sight(), sample.weightNs());
        }
      }
    }
  }

  /**
   * Back to the start of a call. Without the call, the thread would have come sooner by all its
   * length: by the part within the gap, and by the part that the device's work hid. That part would
   * overlap what followed the call, as far as the gap goes.
   */
  void call(Moment.Step step, Moment.Step next) {
    long toNs = cursorNs;
    long exposedNs = retreatTo(step.startNs());
    CallKind kind = step.stats.key.kind();
    if (step.blocks
        || kind == CallKind.ALLOCATE
        || kind == CallKind.RELEASE
        || kind == CallKind.COMPILE) {
      claimLater(step, Math.min(step.endNs, fromNs) - step.startNs());
    }
    // A pause also holds a thread that is on its way back from a native call.
    exposedNs -= paused(step, next, toNs);
    if (exposedNs > 0) {
      Pieces like =
          inside(
              kind == CallKind.COMPILE ? IdleTime.Cause.COMPILING : IdleTime.Cause.BLOCKING_CALL,
              step,
              exposedNs);
      step.claims.add(like, step.blocks ? longestJava : null, exposedNs);
    }
  }

  private void claimLater(Moment.Step step, long hiddenNs) {
    for (long leftNs = hiddenNs; leftNs > 0 && !open.isEmpty(); ) {
      Piece piece = open.remove();
      long nanoseconds = Math.min(leftNs, piece.nanoseconds);
      step.claims.add(piece.like, longestJava, nanoseconds);
      leftNs -= nanoseconds;
      if (nanoseconds < piece.nanoseconds) {
        open.addFirst(new Piece(piece.like, piece.nanoseconds - nanoseconds));
      }
    }
  }

  private Pieces inside(IdleTime.Cause cause, Moment.Step step, long nanoseconds) {
    CallStats.Key key = step.stats.key;
    Pieces like =
        idle.add(
            new IdleTime.Reason(cause, step.site(), key.call(), null, startUp),
            key.place(),
            false,
            cursorNs + shiftNs,
            nanoseconds);
    idle.see(
        like, new Pieces.Sight(StackSample.State.RUNNING, step.path, key.place()), nanoseconds);
    open.add(new Piece(like, nanoseconds));
    return like;
  }

  /** RecordSink the pauses from the cursor to that time. */
  private long paused(Moment.@Nullable Step previous, Moment.Step next, long toNs) {
    long pausedNs = 0;
    for (Moment.Pause pause : pauses) {
      if (pause.endNs() <= cursorNs) {
        break;
      }
      pausedNs += Math.max(0, Math.min(toNs, pause.endNs()) - Math.max(cursorNs, pause.startNs()));
    }
    // Pauses are known to the millisecond, so two in a row can overlap.
    pausedNs = Math.min(pausedNs, toNs - cursorNs);
    if (pausedNs > 0) {
      idle.add(
          between(IdleTime.Cause.GC_PAUSE, previous, next),
          next.stats.key.place(),
          false,
          cursorNs + shiftNs,
          pausedNs);
    }
    return pausedNs;
  }

  private IdleTime.Reason between(
      IdleTime.Cause cause, Moment.@Nullable Step previous, Moment.Step next) {
    return new IdleTime.Reason(
        cause, previous == null ? null : previous.site(), null, next.site(), startUp);
  }

  private long retreatTo(long timeNs) {
    long nanoseconds = Math.max(0, cursorNs - Math.max(fromNs, timeNs));
    cursorNs -= nanoseconds;
    return nanoseconds;
  }
}
