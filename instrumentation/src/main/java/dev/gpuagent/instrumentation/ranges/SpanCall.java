package dev.gpuagent.instrumentation.ranges;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.calls.Handler;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.Request;
import dev.gpuagent.instrumentation.calls.RequestCalls;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.instrumentation.calls.Spans;
import dev.gpuagent.instrumentation.calls.Spans.Span;
import org.jspecify.annotations.Nullable;

/**
 * Follows a method of OpenTelemetry's. A span that is not sampled keeps no name, so names are taken
 * as they are given.
 */
record SpanCall(Step step, OpenTelemetry library) implements Handler.Silent, Handler.Exit {
  /** What the method does. */
  enum Step {
    START,
    RENAME,
    END,
    OPEN_SCOPE,
    CLOSE_SCOPE
  }

  static @Nullable SpanCall of(String method, OpenTelemetry library) {
    Step step =
        switch (method) {
          case "startSpan" -> Step.START;
          case "updateName" -> Step.RENAME;
          case "end" -> Step.END;
          case "attach" -> Step.OPEN_SCOPE;
          // In older versions a scope is a lambda.
          case "close", "lambda$attach$0" -> Step.CLOSE_SCOPE;
          default -> null;
        };
    return step == null ? null : new SpanCall(step, library);
  }

  @Override
  public Exit enter(Invocation call) {
    return this;
  }

  @Override
  public @Nullable Object exit(Invocation call, @Nullable Object result) {
    Object receiver = call.arguments().pointer(0);
    try {
      if (receiver != null) {
        follow(call, receiver, result);
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unknown) {
      // Without a session, no GPU is in use and nothing is lost.
      Session session = call.ranges().session();
      if (session != null) {
        session.log.warn(
            "requests get no range, as this version of OpenTelemetry is not known: " + unknown);
      }
    }
    return result;
  }

  private void follow(Invocation call, Object receiver, @Nullable Object result)
      throws ReflectiveOperationException {
    Spans spans = call.ranges().spans;
    switch (step) {
      case START -> {
        if (result != null && !(result instanceof Throwable)) {
          start(call, receiver, result);
        }
      }
      case RENAME -> {
        Span span = find(spans, receiver);
        if (span != null && span.isRoot() && call.arguments().pointer(1) instanceof String name) {
          span.request().open.rename(name);
        }
      }
      case END -> {
        Span span = find(spans, receiver);
        if (span != null) {
          spans.end(span);
        }
      }
      case OPEN_SCOPE -> RequestCalls.open(call, spanIn(library.currentOf(receiver), spans));
      case CLOSE_SCOPE -> RequestCalls.close(call, spanIn(library.currentOf(receiver), spans));
    }
  }

  private void start(Invocation call, Object builder, Object span)
      throws ReflectiveOperationException {
    Spans spans = call.ranges().spans;
    Object context = library.parentOf(builder);
    Span parent = spanIn(context, spans);
    Request request = parent == null ? null : parent.request();
    // A parent that was made of ids is another process's, though it may not say so.
    if (parent == null && !library.isRecorded(library.spanIn(context))) {
      request = Request.begin(call, library.rootOf(span), library.nameIn(builder, span));
    }
    if (request != null) {
      spans.add(library.localIdOf(span), request, library.isSampled(span));
    }
  }

  /** One that began before the recording, or has been forgotten, may still lead to its root. */
  private @Nullable Span spanIn(@Nullable Object context, Spans spans)
      throws ReflectiveOperationException {
    Object span = library.spanIn(context);
    long id = library.localIdOf(span);
    Span known = id == 0 ? null : spans.find(id);
    if (known != null || id == 0) {
      return known;
    }
    Object root = library.isRecordedRoot(span) ? span : library.rootIn(context);
    Span first = find(spans, root);
    if (first == null && library.isRecordedRoot(root)) {
      first = meetLate(requireNonNull(root), spans);
    }
    return first == null
        ? null
        : new Span(id, first.request(), library.isSampled(requireNonNull(span)), first.startNs());
  }

  private Span meetLate(Object root, Spans spans) throws ReflectiveOperationException {
    Request request = Request.metLate(library.rootOf(root), library.nameOf(root));
    Span span = spans.add(library.localIdOf(root), request, library.isSampled(root));
    if (library.hasEnded(root)) {
      spans.end(span);
    }
    return span;
  }

  private @Nullable Span find(Spans spans, @Nullable Object span)
      throws ReflectiveOperationException {
    long id = library.localIdOf(span);
    return id == 0 ? null : spans.find(id);
  }
}
