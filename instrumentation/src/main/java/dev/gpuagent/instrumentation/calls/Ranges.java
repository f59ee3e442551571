package dev.gpuagent.instrumentation.calls;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What the ranges of one recording share. It is there before the {@link Session}, which the first
 * GPU call starts, as that call may be in a range already.
 */
public final class Ranges {
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  /** Tells recordings apart without keeping one alive. */
  final int number = NUMBERS.incrementAndGet();

  final ThreadContexts contexts = new ThreadContexts();

  /** When the session began. */
  volatile long sinceNs;

  private volatile @Nullable Session session;

  /** With null, ranges leave nothing behind from now on. */
  public void recordIn(@Nullable Session started) {
    if (session == null) {
      sinceNs = System.nanoTime();
    }
    session = started;
  }

  /** Null unless calls are being recorded. */
  public @Nullable Session session() {
    return session;
  }
}
