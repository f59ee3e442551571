package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/** What every Java source of ranges does to the calling thread. None needs a session. */
public final class RangeCalls {
  private RangeCalls() {}

  /** The ranges in which a task was submitted. They are kept open until it has run. */
  private record Carried(@Nullable OpenRange range, long span) {}

  /** One run of a task, a test or a part of a request, and what its thread was in before. */
  record Visit(
      @Nullable OpenRange range, @Nullable OpenRange before, long beforeNs, long beforeSpan) {}

  public static Object open(Invocation call, String name, @Nullable String id) {
    Session session = call.ranges().session();
    if (id != null && session != null && session.recorder.sink.instances.isFull()) {
      session.recorder.lendHand();
    }
    ThreadState thread = call.thread;
    OpenRange range =
        new OpenRange(
            call.ranges(),
            thread.innermostRange(),
            thread.rangePath(session),
            thread.identity(),
            name,
            id,
            thread.now());
    if (session != null) {
      // So that it has an id before the ranges within it use the room up.
      session.recorder.symbols.ranges.idOf(range.path());
    }
    moveTo(range, call);
    return range;
  }

  public static void close(Invocation call, Object opened) {
    Ranges ranges = call.ranges();
    OpenRange range = (OpenRange) opened;
    long nowNs = call.thread.now();
    if (range.close() && range.recording == ranges.number) {
      ranges.contexts.closed(range);
      Session session = ranges.session();
      if (session != null) {
        session.recorder.post(
            FlatRecord.of(range.span(ranges.sinceNs, nowNs), session.recorder.symbols));
      }
      setFloor(call);
    }
  }

  /**
   * Opens one that lies in no other. The thread is back in those once it is closed.
   *
   * @param repeats whether it holds instances, whose number is known at its end
   */
  public static Object openOutermost(Invocation call, String name, boolean repeats) {
    ThreadState thread = call.thread;
    Session session = call.ranges().session();
    String id = repeats && session != null && call.ranges().seesAllCalls.getAsBoolean() ? "" : null;
    return visit(
        new OpenRange(call.ranges(), null, null, thread.identity(), name, id, thread.now()),
        0,
        call);
  }

  public static void closeOutermost(Invocation call, Object opened, long instances) {
    try {
      OpenRange range = requireNonNull(((Visit) opened).range);
      range.repeated(instances);
      close(call, range);
    } finally {
      leave(call, opened);
    }
  }

  public static Object carry(Invocation call) {
    return new Carried(OpenRange.copyOfAll(call.thread, call.ranges()), call.thread.span);
  }

  public static Object enter(Invocation call, Object carried) {
    OpenRange waiting = ((Carried) carried).range;
    OpenRange range = isCurrent(waiting, call) ? requireNonNull(waiting).copy() : null;
    if (waiting != null) {
      waiting.close();
    }
    return visit(range, range == null ? 0 : ((Carried) carried).span, call);
  }

  public static void leave(Invocation call, Object entered) {
    Visit visit = (Visit) entered;
    call.thread.visitNs = visit.beforeNs;
    call.thread.span = visit.beforeSpan;
    moveTo(isCurrent(visit.before, call) ? OpenRange.innermost(visit.before) : null, call);
    if (visit.range != null) {
      visit.range.close();
    }
  }

  static Visit visit(@Nullable OpenRange range, long span, Invocation call) {
    Visit visit =
        new Visit(range, call.thread.innermostRange(), call.thread.visitNs, call.thread.span);
    call.thread.visitNs = call.thread.now();
    call.thread.span = span;
    moveTo(range, call);
    return visit;
  }

  static void moveToSpan(long span, Invocation call) {
    if (call.thread.span != span) {
      call.thread.span = span;
      moveTo(call.thread.innermostRange(), call);
    }
  }

  private static boolean isCurrent(@Nullable OpenRange range, Invocation call) {
    return range != null && range.recording == call.ranges().number;
  }

  private static void moveTo(@Nullable OpenRange range, Invocation call) {
    call.thread.range = range;
    call.ranges().contexts.moved(call.thread.identity().id(), range, call.thread.span);
    setFloor(call);
  }

  private static void setFloor(Invocation call) {
    OpenRange range = call.thread.innermostRange();
    Session session = call.ranges().session();
    if (session != null) {
      session.nativeRanges.skipOwnBefore(
          Math.max(call.thread.visitNs, range == null ? Long.MIN_VALUE : range.startNs()));
    }
  }
}
