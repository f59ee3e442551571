package dev.gpuagent.recorder;

import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The threads that have called a device since the sampler last asked. A race costs one mention. */
public final class Feeders {
  private static final int SLOTS = 32;

  private final @Nullable Thread[] threads = new Thread[SLOTS];
  private final long[] ids = new long[SLOTS];
  private volatile boolean watched;
  private volatile boolean ended;
  private volatile @Nullable Thread resting;

  /** Takes a thread's id, and the thread if it posted a record itself. */
  public interface Reader {
    void fed(long id, @Nullable Thread thread);
  }

  Feeders() {}

  /**
   * A virtual thread cannot be found by its id. This writes once for each of the reader's turns.
   */
  @SuppressWarnings("ReferenceEquality")
  void note(long id, Thread thread) {
    if (threads[slotOf(id)] != thread && watched) {
      threads[slotOf(id)] = thread;
      wake();
    }
  }

  void note(long id) {
    ids[slotOf(id)] = id;
    wake();
  }

  public void take(Reader reader) {
    watched = true;
    for (int slot = 0; slot < SLOTS; slot++) {
      Thread thread = threads[slot];
      long id = ids[slot];
      if (thread != null) {
        threads[slot] = null;
        reader.fed(idOf(thread), thread);
      }
      if (id != 0) {
        ids[slot] = 0;
        reader.fed(id, null);
      }
    }
  }

  /** Pauses the reader until a thread calls a device, at most so long. Tells whether one has. */
  public boolean await(long nanoseconds) {
    resting = Thread.currentThread();
    try {
      if (!hasNews() && !ended) {
        OwnThreads.pause(nanoseconds);
      }
      return hasNews();
    } finally {
      resting = null;
    }
  }

  /** The reader rests no more. */
  void end() {
    ended = true;
    wake();
  }

  private void wake() {
    Thread reader = resting;
    if (reader != null) {
      resting = null;
      LockSupport.unpark(reader);
    }
  }

  /** Lets go of the threads, which may hold a plugin's class loader. */
  public void close() {
    watched = false;
    Arrays.fill(threads, null);
  }

  @SuppressWarnings("deprecation") // Its successor is not in Java 17.
  public static long idOf(Thread thread) {
    return thread.getId();
  }

  private boolean hasNews() {
    boolean any = false;
    for (int slot = 0; slot < SLOTS; slot++) {
      any |= threads[slot] != null || ids[slot] != 0;
    }
    return any;
  }

  private static int slotOf(long id) {
    return (int) id & (SLOTS - 1);
  }
}
