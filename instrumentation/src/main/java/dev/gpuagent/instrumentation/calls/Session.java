package dev.gpuagent.instrumentation.calls;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.backends.Collector;
import dev.gpuagent.backends.cuda.Cuda;
import dev.gpuagent.backends.cuda.CuptiChoice;
import dev.gpuagent.backends.host.NativeLibraries;
import dev.gpuagent.backends.opencl.OpenCl;
import dev.gpuagent.instrumentation.stack.CallPaths;
import org.jspecify.annotations.Nullable;

/** What the handlers of one recording share. A back end starts when a call first needs it. */
public final class Session {
  public final Collector collector;
  private final @Nullable CallPaths paths;
  private final Cuda cuda;
  private volatile @Nullable OpenCl openCl;
  private volatile boolean openClFailed;

  /** Without {@code paths}, no stacks are taken. */
  public Session(Collector collector, @Nullable CallPaths paths, CuptiChoice cupti) {
    this.collector = collector;
    this.paths = paths;
    this.cuda = new Cuda(collector, cupti);
  }

  /** Null if the agent cannot reach OpenCL, which it has then said. */
  public @Nullable OpenCl openCl() {
    OpenCl started = openCl;
    return started != null || openClFailed ? started : startOpenCl();
  }

  public Cuda cuda() {
    return cuda;
  }

  boolean takesStacks() {
    return paths != null;
  }

  CallPaths paths() {
    return requireNonNull(paths);
  }

  private synchronized @Nullable OpenCl startOpenCl() {
    openClFailed = openClFailed || !NativeLibraries.areUsable(collector.log);
    if (openCl == null && !openClFailed) {
      try {
        openCl = new OpenCl(collector);
      } catch (LinkageError e) {
        openClFailed = true;
        collector.log.warn(
            "OpenCL calls are not recorded, as the agent cannot load OpenCL: "
                + NativeLibraries.reason(e));
      }
    }
    return openCl;
  }
}
