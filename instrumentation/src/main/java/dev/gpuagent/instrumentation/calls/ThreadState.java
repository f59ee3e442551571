package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.Caller;
import dev.gpuagent.trace.model.JavaThread;
import dev.gpuagent.trace.model.Task;
import org.jspecify.annotations.Nullable;

/** What the agent keeps for one of the program's threads. Small, as threads may be virtual. */
public final class ThreadState {
  /** JOCL waits for and releases events on threads of its own, through its public methods. */
  final boolean belongsToBinding = Thread.currentThread().getName().startsWith("AsyncOpThread-");

  @Nullable Invocation open;
  private @Nullable JavaThread identity;
  private @Nullable Task task;
  private @Nullable OpenRange range;
  private long latestNs = Long.MIN_VALUE;

  ThreadState() {}

  /** Never the same twice, so that Perfetto nests this thread's slices as they happened. */
  public long now() {
    latestNs = Math.max(latestNs + 1, System.nanoTime());
    return latestNs;
  }

  public OpenRange openRange(String name) {
    range = new OpenRange(innermostRange(), identity(), name, now());
    return range;
  }

  Caller caller(CallPath path) {
    JavaThread thread = identity();
    if (task == null && SparkTasks.runsOn(thread)) {
      task = SparkTasks.current();
    }
    OpenRange innermost = innermostRange();
    return new Caller(thread, path, innermost == null ? null : innermost.path(), task);
  }

  /** A range can be closed out of turn, or by another thread. */
  private @Nullable OpenRange innermostRange() {
    while (range != null && range.isClosed()) {
      range = range.outer;
    }
    return range;
  }

  @SuppressWarnings("deprecation") // Its successor is not in Java 17.
  private JavaThread identity() {
    Thread thread = Thread.currentThread();
    // A virtual thread has no name unless it is given one.
    String name = thread.getName().isEmpty() ? "virtual thread" : thread.getName();
    if (identity == null || !identity.name().equals(name)) {
      identity = new JavaThread(thread.getId(), name);
      task = null;
    }
    return identity;
  }
}
