package dev.gpuagent.agent;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.instrumentation.calls.Session;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The options {@code delay} and {@code duration}, which count from the first GPU class or from an
 * attach.
 */
final class Schedule {
  private final Options options;
  private volatile boolean running;
  private volatile boolean cancelled;
  private volatile long startNs;
  private volatile @Nullable Session session;
  private @Nullable Thread timer;

  Schedule(Options options) {
    this.options = options;
  }

  /** Only the first call counts. */
  synchronized void start(Runnable timeIsUp, Log log) {
    if (!running && !cancelled) {
      startNs = System.nanoTime() + options.delayNs;
      running = true;
      if (options.durationNs > 0) {
        timer =
            OwnThreads.create(
                "gpuagent-timer",
                () ->
                    new Faults(log)
                        .persist("the recording was not stopped", false, () -> await(timeIsUp)));
        timer.start();
      }
    }
  }

  /** The time in which this session gets ready does not count. */
  void allowFor(Session started) {
    session = started;
  }

  synchronized void cancel() {
    cancelled = true;
    LockSupport.unpark(timer);
  }

  /** Negative during the delay. */
  long elapsedNs() {
    return running ? System.nanoTime() - startNs : -options.delayNs;
  }

  boolean isRunning() {
    return running;
  }

  boolean isOver() {
    return options.durationNs > 0 && leftNs() <= 0;
  }

  private long leftNs() {
    Session started = session;
    return options.durationNs + (started == null ? 0 : started.setUpNs()) - elapsedNs();
  }

  private boolean await(Runnable timeIsUp) {
    if (cancelled) {
      return false;
    }
    if (isOver()) {
      timeIsUp.run();
      return false;
    }
    OwnThreads.pause(leftNs());
    return true;
  }
}
