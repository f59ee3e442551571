package dev.gpuagent.recorder;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Something that one of our threads gets done, and others wait for. A CompletableFuture would fix
 * the size of the program's common pool. Waiting keeps an interrupt for later.
 */
public final class Latch {
  private final CountDownLatch latch = new CountDownLatch(1);

  public void open() {
    latch.countDown();
  }

  public boolean isOpen() {
    return latch.getCount() == 0;
  }

  public void await() {
    await(System.nanoTime() + Long.MAX_VALUE / 2);
  }

  /** Waits until a {@link System#nanoTime} at most. */
  public void await(long deadlineNs) {
    boolean interrupted = false;
    for (boolean open = isOpen(); !open && deadlineNs - System.nanoTime() > 0; ) {
      try {
        open = latch.await(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
