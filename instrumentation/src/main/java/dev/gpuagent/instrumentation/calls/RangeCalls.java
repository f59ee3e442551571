package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/** What the calls of {@code GpuRange} do to the thread that makes them. */
public final class RangeCalls {
  private RangeCalls() {}

  /** The ranges in which a task was submitted. They are kept open until it has run. */
  private record Carried(@Nullable OpenRange range) {}

  /** One run of a task, and what its thread was in before. */
  private record Visit(@Nullable OpenRange range, @Nullable OpenRange before, long beforeNs) {}

  public static Object open(Invocation call, String name, @Nullable String id) {
    Session session = call.session();
    if (id != null && session.recorder.sink.instances.isFull()) {
      session.recorder.lendHand();
    }
    ThreadState thread = call.thread;
    OpenRange range =
        new OpenRange(
            session,
            thread.innermostRange(),
            thread.rangePath(session),
            thread.identity(),
            name,
            id,
            thread.now());
    // So that it has an id before the ranges within it use the room up.
    session.recorder.symbols.ranges.idOf(range.path());
    moveTo(range, call);
    return range;
  }

  public static void close(Invocation call, Object opened) {
    Session session = call.session();
    OpenRange range = (OpenRange) opened;
    long nowNs = call.thread.now();
    if (range.close() && range.recording == session.number) {
      session.contexts.closed(range);
      session.recorder.post(FlatRecord.of(range.spanUntil(nowNs), session.recorder.symbols));
      setFloor(call);
    }
  }

  public static Object carry(Invocation call) {
    return new Carried(OpenRange.copyOfAll(call.thread, call.session()));
  }

  public static Object enter(Invocation call, Object carried) {
    OpenRange waiting = ((Carried) carried).range;
    OpenRange range = isCurrent(waiting, call) ? requireNonNull(waiting).copy() : null;
    if (waiting != null) {
      waiting.close();
    }
    Visit visit = new Visit(range, call.thread.innermostRange(), call.thread.visitNs);
    call.thread.visitNs = call.thread.now();
    moveTo(range, call);
    return visit;
  }

  public static void leave(Invocation call, Object entered) {
    Visit visit = (Visit) entered;
    call.thread.visitNs = visit.beforeNs;
    moveTo(isCurrent(visit.before, call) ? OpenRange.innermost(visit.before) : null, call);
    if (visit.range != null) {
      visit.range.close();
    }
  }

  private static boolean isCurrent(@Nullable OpenRange range, Invocation call) {
    return range != null && range.recording == call.session().number;
  }

  private static void moveTo(@Nullable OpenRange range, Invocation call) {
    call.thread.range = range;
    call.session().contexts.moved(call.thread.identity().id(), range);
    setFloor(call);
  }

  private static void setFloor(Invocation call) {
    OpenRange range = call.thread.innermostRange();
    call.session()
        .nativeRanges
        .skipOwnBefore(
            Math.max(call.thread.visitNs, range == null ? Long.MIN_VALUE : range.startNs()));
  }
}
