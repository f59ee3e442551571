package dev.gpuagent.recorder;

import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * An instance of a range, until its work is reported. Whatever may still launch in it holds it: the
 * range, the ranges within, and the tasks that were handed on.
 */
public final class OpenInstance {
  /** What its records carry. Never 0. */
  public final int number;

  final String range;
  final String id;
  final long startNs;
  final @Nullable OpenInstance outer;
  volatile boolean closed;
  volatile long releasedNs;
  volatile boolean lacksWork;

  /** If it stands for several like ones that cannot be told apart, how many. */
  public volatile long repeats;

  // For the holder of the recorder's lock.
  long gpuNs;
  long latestNs;

  /** How many of its calls wait for the device, and whether it waits for nothing else. */
  int waiting;

  boolean awaitsLastCall;

  private final AtomicInteger holders = new AtomicInteger(1);
  private final Queue<OpenInstance> released;

  OpenInstance(
      int number,
      String range,
      String id,
      long startNs,
      @Nullable OpenInstance outer,
      Queue<OpenInstance> released) {
    this.number = number;
    this.range = range;
    this.id = id;
    this.startNs = startNs;
    this.outer = outer;
    this.released = released;
    latestNs = startNs;
  }

  /** The instance, if there is one and it could still be held. */
  public static @Nullable OpenInstance hold(@Nullable OpenInstance instance) {
    return instance != null && instance.holders.updateAndGet(n -> n == 0 ? 0 : n + 1) > 0
        ? instance
        : null;
  }

  /** Its own range has ended. */
  public void close() {
    closed = true;
  }

  public void release() {
    if (holders.decrementAndGet() == 0) {
      releasedNs = System.nanoTime();
      released.add(this);
      if (outer != null) {
        outer.release();
      }
    }
  }

  boolean isHeld() {
    return holders.get() > 0;
  }
}
