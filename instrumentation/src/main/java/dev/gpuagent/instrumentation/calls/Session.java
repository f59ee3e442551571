package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.backends.Devices;
import dev.gpuagent.backends.cuda.Cuda;
import dev.gpuagent.backends.opencl.OpenCl;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.stack.CallPaths;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What the handlers of one recording share. A back end starts when a call first needs it. */
public final class Session {
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  /** Tells recordings apart without keeping one alive. */
  final int number = NUMBERS.incrementAndGet();

  public final Recorder recorder;
  public final Devices devices;
  public final Cuda cuda;
  public final Log log;

  /** Null if no stacks are taken. */
  public final @Nullable CallPaths paths;

  public final ThreadContexts contexts;

  /** Null unless the native door is open, or about to be. */
  public volatile @Nullable OtherDoor nativeDoor;

  private volatile @Nullable OpenCl openCl;
  private volatile boolean openClFailed;

  /** The lasting fault because of which launches and copies are only counted. */
  volatile @Nullable Throwable closedBy;

  private final boolean[] called = new boolean[4096];
  private int settingUp;
  private long setUpNs;
  private long setUpSinceNs;

  public Session(
      Recorder recorder, Devices devices, Cuda cuda, @Nullable CallPaths paths, Log log) {
    this.recorder = recorder;
    this.devices = devices;
    this.cuda = cuda;
    this.paths = paths;
    contexts = new ThreadContexts(recorder.symbols);
    this.log = log;
  }

  /** Null if the agent cannot reach OpenCL, which it has then said. */
  public @Nullable OpenCl openCl() {
    OpenCl started = openCl;
    return started != null || openClFailed ? started : startOpenCl();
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
    OtherDoor door = nativeDoor;
    if (door != null) {
      door.catchUp();
    }
  }

  private synchronized @Nullable OpenCl startOpenCl() {
    if (openCl == null && !openClFailed) {
      try {
        openCl = new OpenCl(recorder, devices, log);
      } catch (UnsatisfiedLinkError e) {
        openClFailed = true;
        recorder.faults.costly = e;
        log.warn(
            "OpenCL calls are not recorded, as the agent cannot load OpenCL: "
                + NativeLibraries.reason(e));
      }
    }
    return openCl;
  }
}
