package dev.gpuagent.backends.opencl;

import dev.gpuagent.trace.model.Dim3;
import dev.gpuagent.trace.model.OperationKind;
import dev.gpuagent.trace.model.Work;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Describes launches. Names are cached by handle, which drivers reuse after a release. */
public final class Kernels {
  private static final int MAX_KERNELS = 10_000;

  private final Map<Long, Launch> latest = new ConcurrentHashMap<>();

  /** Most kernels are launched with the same sizes again and again, and then share one Work. */
  private record Launch(Dim3 global, Work work) {}

  Kernels() {}

  /** Without a local size, the grid is the global size. */
  public Work launch(long kernel, Dim3 global, @Nullable Dim3 local) {
    Launch last = latest.get(kernel);
    if (last != null && same(last.global, global) && same(last.work.block(), local)) {
      return last.work;
    }
    String name =
        last != null ? last.work.name() : Info.KERNEL.text(kernel, Cl.KERNEL_FUNCTION_NAME);
    Dim3 grid =
        local == null
            ? global
            : new Dim3(
                groups(global.x(), local.x()),
                groups(global.y(), local.y()),
                groups(global.z(), local.z()));
    Work work = new Work(OperationKind.KERNEL, name.isEmpty() ? "kernel" : name, 0, grid, local);
    if (latest.size() >= MAX_KERNELS) {
      latest.clear();
    }
    latest.put(kernel, new Launch(global, work));
    return work;
  }

  public void forget(long kernel) {
    latest.remove(kernel);
  }

  private static long groups(long global, long local) {
    return local <= 0 ? global : (global + local - 1) / local;
  }

  /** A record's own equals costs tens of milliseconds to link, on the program's thread. */
  private static boolean same(@Nullable Dim3 one, @Nullable Dim3 other) {
    if (one == null || other == null) {
      return one == null && other == null;
    }
    return one.x() == other.x() && one.y() == other.y() && one.z() == other.z();
  }
}
