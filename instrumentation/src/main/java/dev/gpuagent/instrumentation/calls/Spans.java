package dev.gpuagent.instrumentation.calls;

import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The request of each open span, and of the latest that have ended, as a task may run in one later.
 * Any thread may use it.
 */
public final class Spans {
  static final int MOST = 32_768;
  static final int ENDED = 4096;

  private final Map<Long, Span> byId = new ConcurrentHashMap<>();
  private final AtomicReferenceArray<@Nullable Long> ended = new AtomicReferenceArray<>(ENDED);
  private final AtomicInteger ends = new AtomicInteger();

  /** One span of a request. */
  public record Span(long id, Request request, boolean sampled, long startNs) {
    public boolean isRoot() {
      return id == request.open.root.id();
    }

    long sampledId() {
      return sampled ? id : 0;
    }
  }

  Spans() {}

  public @Nullable Span find(long id) {
    return byId.get(id);
  }

  /** Gives the one that has that id from now on. */
  public Span add(long id, Request request, boolean sampled) {
    if (byId.size() >= MOST) {
      forgetOldest();
    }
    Span span = new Span(id, request, sampled, System.nanoTime());
    Span known = byId.putIfAbsent(id, span);
    return known == null ? span : known;
  }

  public void end(Span span) {
    if (span.isRoot()) {
      span.request.end();
    }
    Long oldest = ended.getAndSet(Math.floorMod(ends.getAndIncrement(), ENDED), span.id);
    if (oldest != null) {
      byId.remove(oldest);
    }
  }

  /**
   * They are taken for spans that will never be ended. A request's other spans go before its root.
   */
  private synchronized void forgetOldest() {
    byId.values().stream()
        .sorted(Comparator.comparing(Span::isRoot).thenComparingLong(Span::startNs))
        .limit(byId.size() < MOST ? 0 : MOST / 2)
        .forEach(
            span -> {
              byId.remove(span.id);
              if (span.isRoot()) {
                span.request.end();
              }
            });
  }
}
