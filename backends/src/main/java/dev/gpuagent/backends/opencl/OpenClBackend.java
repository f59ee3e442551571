package dev.gpuagent.backends.opencl;

import static java.util.Objects.requireNonNull;

import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Starts {@link OpenCl} when a call first needs it, and puts the hooks into the drivers. */
final class OpenClBackend implements Backend {
  // The requests of cl_api.c.
  static final int LOADERS = 1;
  static final int DRIVER = 2;

  final UnseenWork unseen;

  private final GpuApi.Context context;
  private volatile @Nullable OpenCl openCl;
  private volatile boolean failed;
  private volatile boolean hooked;
  private @Nullable DispatchTables tables;

  OpenClBackend(GpuApi.Context context) {
    this.context = context;
    unseen = new UnseenWork(context.recorder().losses, context.log());
  }

  static OpenClBackend of(GpuCall call) {
    return call.session().part(OpenClBackend.class);
  }

  /** Null if the agent cannot reach OpenCL, which it has then said. */
  @Nullable OpenCl started() {
    if (openCl == null && !failed) {
      LibraryListener.unheld(this::start);
    }
    return openCl;
  }

  /** Whether native interception sees OpenCL. */
  boolean isHooked() {
    return hooked;
  }

  /** Follows a clFinish. With hooks in, their calls of that time may be still to come. */
  void finished(long queue, long startNs, long endNs) {
    unseen.finishes.finished(queue, startNs, endNs);
    if (!hooked) {
      unseen.judgeFinishes(endNs);
    }
  }

  @Override
  public String name() {
    return "OpenCL";
  }

  /** JOCL waits for and releases events on threads of its own, through its public methods. */
  @Override
  public boolean ownsThread(String threadName) {
    return threadName.startsWith("AsyncOpThread-")
        && Arrays.stream(Thread.currentThread().getStackTrace())
            .anyMatch(frame -> frame.getClassName().startsWith("org.jocl.CL$"));
  }

  @Override
  public void hook(int wanted, Backend.Publisher hooks) {
    if ((wanted & (LOADERS | DRIVER)) == 0) {
      return;
    }
    if (tables == null) {
      DispatchTables linked = new DispatchTables(hooks, context.log());
      requireNonNull(started());
      Stubs.describe(hooks);
      tables = linked;
    }
    if ((wanted & LOADERS) != 0) {
      tables.hookAll();
    } else {
      tables.hookDriver(DispatchTables.openedDriver());
    }
    if (!hooked) {
      hooked = !tables.isEmpty();
      context
          .log()
          .detail(hooked ? "native interception sees OpenCL" : "no OpenCL driver is loaded");
    }
  }

  /** A loader may give a platform a new table at any time. */
  @Override
  public void postedUntil(long timeNs) {
    if (tables != null) {
      tables.hookTables();
      Stubs.reportMissed(unseen);
      unseen.judgeFinishes(timeNs);
    }
  }

  @Override
  public void unhook(boolean exiting) {
    if (tables != null) {
      Stubs.reportMissed(unseen);
      unseen.judgeFinishes(Long.MAX_VALUE);
    }
    if (!exiting) {
      DispatchTables.restore();
    }
  }

  private synchronized void start() {
    if (openCl == null && !failed) {
      try {
        openCl = new OpenCl(context);
      } catch (UnsatisfiedLinkError e) {
        failed = true;
        context.recorder().faults.costly = e;
        context
            .log()
            .warn(
                "OpenCL calls are not recorded, as the agent cannot load OpenCL: "
                    + NativeLibraries.reason(e));
      }
    }
  }
}
