package dev.gpuagent.backends;

import dev.gpuagent.backends.host.Faults;
import dev.gpuagent.backends.host.Log;
import dev.gpuagent.backends.host.OwnThreads;
import dev.gpuagent.trace.model.DeviceFound;
import dev.gpuagent.trace.model.EventSink;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one thread that turns what the program and the drivers left into a stream of events. */
public final class Collector {
  private static final int BATCH = 512;
  private static final int FLOOD = 64;
  private static final long BUSY_PAUSE_NS = 10_000_000;
  private static final long IDLE_PAUSE_NS = 50_000_000;
  private static final long HURRIED_PAUSE_NS = 1_000_000;
  private static final long FLUSH_PERIOD_NS = 250_000_000;

  // The steps of a stop, in time since it began. Together they stay under two seconds.
  private static final long DEVICE_WAIT_NS = 900_000_000;
  private static final long SENSOR_WAIT_NS = 1_200_000_000;

  public final Inbox inbox = new Inbox();
  public final Devices devices;
  final Meters meters = new Meters();
  public final Log log;

  private final List<Backend> backends = new CopyOnWriteArrayList<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private final Thread thread;
  private int announcedDevices;
  private volatile @Nullable Stop stop;

  private record Stop(long timeNs, boolean exiting) {}

  private record Waiter(long timeNs, long deadlineNs, CompletableFuture<Boolean> settled) {}

  /** The output is made on the collector's thread, so that no caller waits for the disk. */
  public Collector(Supplier<Output> output, boolean energy, Log log) {
    this.log = log;
    this.devices = new Devices(inbox, energy, log);

    this.thread = OwnThreads.create("gpuagent-collector", () -> run(output));
  }

  public void start() {
    thread.start();
  }

  public void add(Backend backend) {
    backends.add(backend);
  }

  /** For a back end, on the collector's thread: takes in all that was posted so far. */
  public void catchUp(EventSink sink) {
    inbox.deliver(inbox.size(), sink);
  }

  /** Waits until all work launched before {@code timeNs} is reported; false if time ran out. */
  public boolean settle(long timeNs, long deadlineNs) {
    CompletableFuture<Boolean> settled = new CompletableFuture<>();
    inbox.post(sink -> waiters.add(new Waiter(timeNs, deadlineNs, settled)));
    LockSupport.unpark(thread);
    try {
      return settled.get(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException | TimeoutException e) {
      return false;
    }
  }

  /** Ends the recording, and tells whether the output was closed within the time given. */
  public boolean stop(boolean exiting, long timeoutMs) {
    stop = new Stop(System.nanoTime(), exiting);
    LockSupport.unpark(thread);
    boolean interrupted = Thread.interrupted();
    try {
      thread.join(timeoutMs);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return !thread.isAlive();
  }

  private void run(Supplier<Output> opener) {
    Output output = null;
    boolean complete = false;
    try {
      output = opener.get();
      collect(output);
      complete = true;
    } catch (Throwable fault) {
      log.warn("recording stopped because of a fault in the agent: " + fault);
      log.detail(Faults.trace(fault));
      devices.close(System.nanoTime());
    } finally {
      inbox.close();
    }
    try {
      if (output != null) {
        output.close(complete);
      }
    } catch (Throwable fault) {
      log.warn("the trace was not finished because of a fault in the agent: " + fault);
      log.detail(Faults.trace(fault));
    }
  }

  private void collect(Output output) {
    EventSink sink =
        event -> {
          announceDevices(output);
          meters.observe(event);
          output.accept(event);
        };
    long flushedNs = System.nanoTime();
    Stop request;
    while ((request = stop) == null) {
      int delivered = cycle(sink, !waiters.isEmpty());
      if (System.nanoTime() - flushedNs >= FLUSH_PERIOD_NS) {
        flushedNs = System.nanoTime();
        inbox.reportLosses(sink);
        output.flush();
      }
      if (delivered < BATCH) {
        // Under a flood, events are cheapest to read and free while they are still in the cache.
        boolean hurried = !waiters.isEmpty() || delivered >= FLOOD;
        pause(hurried ? HURRIED_PAUSE_NS : delivered > 0 ? BUSY_PAUSE_NS : IDLE_PAUSE_NS);
      }
    }
    finish(request, sink);
  }

  private void finish(Stop request, EventSink sink) {
    while (cycle(sink, true) > 0
        || (!isSettled(request.timeNs) && System.nanoTime() - request.timeNs < DEVICE_WAIT_NS)) {
      pause(HURRIED_PAUSE_NS);
    }
    backends.forEach(backend -> backend.close(sink, request.exiting));
    backends.clear();
    devices.close(request.timeNs + SENSOR_WAIT_NS);
    inbox.deliver(Integer.MAX_VALUE, sink);
    inbox.reportLosses(sink);
  }

  @SuppressWarnings("ModifyCollectionInEnhancedForLoop") // The list is copied on write.
  private int cycle(EventSink sink, boolean hurry) {
    int delivered = inbox.deliver(BATCH, sink);
    for (Backend backend : backends) {
      try {
        backend.poll(sink, hurry);
      } catch (RuntimeException | LinkageError fault) {
        backends.remove(backend);
        log.warn("device times stop here because of a fault in the agent: " + fault);
        log.detail(Faults.trace(fault));
      }
    }
    for (Iterator<Waiter> each = waiters.iterator(); each.hasNext(); ) {
      Waiter waiter = each.next();
      boolean settled = isSettled(waiter.timeNs);
      if (settled || System.nanoTime() - waiter.deadlineNs > 0) {
        waiter.settled.complete(settled);
        each.remove();
      }
    }
    return delivered;
  }

  private boolean isSettled(long timeNs) {
    return backends.stream().allMatch(backend -> backend.isSettled(timeNs));
  }

  private void announceDevices(Output output) {
    while (announcedDevices < devices.all().size()) {
      output.accept(new DeviceFound(devices.all().get(announcedDevices++)));
    }
  }

  /** A program that interrupts every thread must not make this one spin. */
  private static void pause(long nanoseconds) {
    Thread.interrupted();
    LockSupport.parkNanos(nanoseconds);
  }
}
