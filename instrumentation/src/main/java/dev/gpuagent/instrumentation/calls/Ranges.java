package dev.gpuagent.instrumentation.calls;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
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

  public final Spans spans = new Spans();

  /** False during a delay, and while interception is being put in under a program at work. */
  public final BooleanSupplier seesAllCalls;

  /** When the session began. */
  volatile long sinceNs;

  private volatile @Nullable Session session;

  public Ranges(BooleanSupplier seesAllCalls) {
    this.seesAllCalls = seesAllCalls;
  }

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
