package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.instrumentation.stack.QuickHash;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Task;
import dev.gpuagent.recorder.Feeders;
import org.jspecify.annotations.Nullable;

/** What the agent keeps for one of the program's threads. Small, as threads may be virtual. */
public final class ThreadState {
  final MissedCalls missed;

  /** The innermost call that is under way. */
  @Nullable Invocation open;

  /** The latest range that was opened or entered. It may have been closed since. */
  @Nullable OpenRange range;

  /** When it began the task or test that it runs, whose work is in no earlier range of its own. */
  long visitNs = Long.MIN_VALUE;

  /** The id of its current span if that is sampled, else 0. */
  long span;

  /** The latest change from one request to another that has not been undone. */
  RequestCalls.@Nullable Stay stay;

  private final Invocation outermost = new Invocation(this, null);

  /** Starts anywhere, so that short-lived threads are checked too. */
  private int callsUntilCheck =
      Math.floorMod(System.identityHashCode(this), QuickHash.CHECK_PERIOD);

  private @Nullable JavaThread identity;
  private int recording;
  private boolean isSparkWorker;
  private boolean askedForOwner;
  private boolean isBindingsOwn;
  private @Nullable Task task;

  private long latestNs = Long.MIN_VALUE;

  ThreadState(MissedCalls missed) {
    this.missed = missed;
  }

  /** Whether a binding has made this thread for its own use. */
  boolean belongsToBinding(Session session) {
    JavaThread thread = identity();
    if (!askedForOwner) {
      isBindingsOwn = false;
      for (Backend backend : session.backends) {
        isBindingsOwn |= backend.ownsThread(thread.name());
      }
      askedForOwner = true;
    }
    return isBindingsOwn;
  }

  /** Never the same twice, so that Perfetto nests this thread's slices as they happened. */
  public long now() {
    latestNs = Math.max(latestNs + 1, System.nanoTime());
    return latestNs;
  }

  /** For a call that begins now. */
  Invocation next(Ranges ranges) {
    // The agent does not see a range close between two recordings.
    if (recording != ranges.number) {
      recording = ranges.number;
      range = null;
      stay = null;
      span = 0;
    }
    if (open == null) {
      return outermost;
    }
    if (open.inner == null) {
      open.inner = new Invocation(this, open);
    }
    return open.inner;
  }

  boolean isDueForCheck() {
    boolean due = callsUntilCheck == 0;
    callsUntilCheck = (due ? QuickHash.CHECK_PERIOD : callsUntilCheck) - 1;
    return due;
  }

  /** As it was when the call began. */
  JavaThread knownIdentity() {
    return requireNonNull(identity);
  }

  @Nullable Task task() {
    if (task == null && isSparkWorker) {
      task = SparkTasks.current();
    }
    return task;
  }

  /** A virtual thread has no name unless it is given one. */
  public static String shownName(String name) {
    return name.isEmpty() ? "virtual thread" : name;
  }

  @Nullable OpenRange innermostRange() {
    range = OpenRange.innermost(range);
    return range;
  }

  /** That of all its open ranges, whatever their source. */
  @Nullable String rangePath(@Nullable Session session) {
    OpenRange innermost = innermostRange();
    String path = innermost == null ? null : innermost.path();
    return session == null ? path : session.nativeRanges.ownWithin(path);
  }

  JavaThread identity() {
    Thread thread = Thread.currentThread();
    String name = shownName(thread.getName());
    if (identity == null || !identity.name().equals(name)) {
      JavaThread renamed = new JavaThread(Feeders.idOf(thread), name);
      task = null;
      isSparkWorker = SparkTasks.runsOn(renamed);
      askedForOwner = false;
      identity = renamed;
    }
    return identity;
  }
}
