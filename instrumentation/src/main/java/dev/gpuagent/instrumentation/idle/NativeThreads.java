package dev.gpuagent.instrumentation.idle;

import dev.gpuagent.instrumentation.host.SystemFiles;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.StackSample;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** What native interception has last seen of the frameworks' own threads, for the sampler. */
public final class NativeThreads {
  /** caller.c adds it to the system's id. */
  private static final long FIRST_ID = 1_000_000_000;

  private static final int SLOTS = 64;

  private final AtomicReferenceArray<@Nullable Known> latest = new AtomicReferenceArray<>(SLOTS);

  /**
   * A thread that Java does not know.
   *
   * @param waiter the id of the Java thread that waited for its latest call, or 0
   * @param path that of its calls when none waits
   */
  record Known(JavaThread thread, long waiter, CallPath path) {
    /** Null once it has ended. */
    StackSample.@Nullable State state() {
      try {
        String line =
            SystemFiles.read(new File("/proc/self/task/" + (thread.id() - FIRST_ID) + "/stat"));
        boolean sleeps = line.startsWith(") S", line.lastIndexOf(')'));
        return sleeps ? StackSample.State.WAITING : StackSample.State.NATIVE;
      } catch (IOException ended) {
        return null;
      }
    }
  }

  /** Follows each call of such a thread. */
  public void note(long id, String name, long waiter, CallPath path) {
    Known known = of(id);
    if (known == null || known.waiter != waiter || !known.path.equals(path)) {
      latest.set((int) (id % SLOTS), new Known(new JavaThread(id, name), waiter, path));
    }
  }

  /** Whether its hook is looking for the thread that waits. */
  static native boolean isInAgent(long id);

  @Nullable Known of(long id) {
    Known known = latest.get((int) (id % SLOTS));
    return known != null && known.thread.id() == id ? known : null;
  }
}
