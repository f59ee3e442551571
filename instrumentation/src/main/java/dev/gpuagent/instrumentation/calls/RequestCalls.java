package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.model.RangePaths;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.recorder.FlatRecord;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Moves the calling thread from request to request, as its current span changes. */
public final class RequestCalls {
  /** Only scopes that are never closed go deeper. */
  private static final int MAX_DEPTH = 16;

  private RequestCalls() {}

  /**
   * A thread's time in a request, or in none.
   *
   * @param visit null if its range was that request's already, as in a wrapped task
   */
  record Stay(
      @Nullable Request request,
      RangeCalls.@Nullable Visit visit,
      long startNs,
      int depth,
      @Nullable Stay outer) {}

  /** The span is that of a scope which opens; null if it has none, or none that is known. */
  public static void open(Invocation call, Spans.@Nullable Span span) {
    ThreadState thread = call.thread;
    Request request = span == null ? null : span.request();
    if (!Objects.equals(request, thread.stay == null ? null : thread.stay.request)) {
      if (thread.stay != null && thread.stay.depth == MAX_DEPTH) {
        leave(call, thread.stay);
      }
      int depth = thread.stay == null ? 1 : thread.stay.depth + 1;
      thread.stay = new Stay(request, visit(call, span), thread.now(), depth, thread.stay);
    }
    if (span != null) {
      RangeCalls.moveToSpan(span.sampledId(), call);
    }
  }

  /** A scope has closed, and that span is current again. */
  public static void close(Invocation call, Spans.@Nullable Span span) {
    Request request = span == null ? null : span.request();
    for (Stay stay; (stay = call.thread.stay) != null && !Objects.equals(stay.request, request); ) {
      leave(call, stay);
    }
    open(call, span);
  }

  private static RangeCalls.@Nullable Visit visit(Invocation call, Spans.@Nullable Span span) {
    OpenRange range = call.thread.innermostRange();
    Request before = range == null ? null : range.request;
    if (span == null) {
      return before == null
          ? null
          : RangeCalls.visit(before.rangeAround(call.thread, call.ranges()), 0, call);
    }
    return span.request().equals(before)
        ? null
        : RangeCalls.visit(
            span.request().rangeFor(call.thread, call.ranges()), span.sampledId(), call);
  }

  private static void leave(Invocation call, Stay stay) {
    call.thread.stay = stay.outer;
    if (stay.visit == null) {
      return;
    }
    OpenRange range = stay.visit.range();
    Session session = call.ranges().session();
    if (session != null && stay.request != null && range != null && range.usedNumber() != 0) {
      long fromNs = Math.max(stay.startNs, call.ranges().sinceNs);
      RangeSpan span =
          new RangeSpan(call.thread.identity(), RangePaths.UNNAMED, fromNs, call.thread.now());
      FlatRecord slice = FlatRecord.of(span, session.recorder.symbols);
      slice.instance = range.usedNumber();
      session.recorder.post(slice);
    }
    RangeCalls.leave(call, stay.visit);
  }
}
