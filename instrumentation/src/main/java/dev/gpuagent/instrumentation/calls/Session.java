package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.instrumentation.idle.NativeThreads;
import dev.gpuagent.instrumentation.natives.NativeRanges;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the handlers of one recording share. */
public final class Session {
  public final Recorder recorder;
  public final List<Backend> backends;
  public final Log log;

  /** Null if no stacks are taken. */
  public final @Nullable CallPaths paths;

  final Ranges ranges;
  public final ThreadContexts contexts;
  public final NativeThreads nativeThreads = new NativeThreads();
  public final NativeRanges nativeRanges = new NativeRanges();

  /** Waits, briefly, until the calls that the hooks have seen so far are posted. */
  public volatile @Nullable Runnable catchUp;

  private final Object[] parts;

  /** The lasting fault because of which launches and copies are only counted. */
  volatile @Nullable Throwable closedBy;

  private final boolean[] called = new boolean[4096];
  private int settingUp;
  private long setUpNs;
  private long setUpSinceNs;

  /** The last argument is what the back ends have in common. */
  public Session(
      Recorder recorder,
      Ranges ranges,
      List<Backend> backends,
      @Nullable CallPaths paths,
      Log log,
      Object common) {
    this.recorder = recorder;
    this.backends = backends;
    this.paths = paths;
    this.log = log;
    this.ranges = ranges;
    contexts = ranges.contexts;
    parts = Arrays.copyOf(backends.toArray(), backends.size() + 1);
    parts[backends.size()] = common;
  }

  /** The back end of that class, or what they have in common. */
  public <T> T part(Class<T> type) {
    for (Object part : parts) {
      if (type.isInstance(part)) {
        return type.cast(part);
      }
    }
    throw new IllegalArgumentException(type.getName());
  }

  /** For how long the program has waited for the agent to get ready, and so made no calls. */
  public long setUpNs() {
    synchronized (called) {
      return setUpNs + (settingUp > 0 ? System.nanoTime() - setUpSinceNs : 0);
    }
  }

  /** Whether the function has been called before. */
  boolean knows(int function) {
    return called[function & (called.length - 1)];
  }

  public void beginSetUp() {
    long nowNs = System.nanoTime();
    synchronized (called) {
      setUpSinceNs = settingUp++ == 0 ? nowNs : setUpSinceNs;
    }
  }

  public void endSetUp() {
    long nowNs = System.nanoTime();
    synchronized (called) {
      setUpNs += --settingUp == 0 ? nowNs - setUpSinceNs : 0;
    }
  }

  void endSetUp(int function) {
    endSetUp();
    called[function & (called.length - 1)] = true;
  }

  /** Precedes a look at what has been recorded so far. */
  public void catchUp() {
    Runnable hooks = catchUp;
    if (hooks != null) {
      hooks.run();
    }
  }
}
