package dev.gpuagent.instrumentation.stack;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.PathTable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/**
 * The id of the calling thread's stack, from the binding's method outwards. There are three ways to
 * it, each the teacher of the one before: the quick hash of the JVM's frames, the hash of a
 * Throwable's backtrace, and the names of its frames. Only the last takes a lock.
 */
public final class CallPaths {
  public static final int UNKNOWN = HashCache.UNKNOWN;

  private static final StackWalker WALKER =
      StackWalker.getInstance(
          Set.of(
              StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_REFLECT_FRAMES));

  private final String innermostHidden;
  private final Origins origins;
  private final PathTable table;
  private final HashCache cache;
  private final QuickHash quick;
  private final FrameNames names;

  /** Frames up to and including the class {@code innermostHidden} are the agent's own. */
  public CallPaths(
      String innermostHidden,
      Origins origins,
      PathTable table,
      ByteBuffer cacheMemory,
      int namesBytes,
      QuickHash quick) {
    this.innermostHidden = innermostHidden;
    this.origins = origins;
    this.table = table;
    this.cache = new HashCache(cacheMemory);
    this.quick = quick;
    names = new FrameNames(namesBytes);
  }

  /** 0 if there is none. */
  public long quickHash() {
    return quick.ofCurrentThread();
  }

  public int find(long quickHash) {
    return quickHash == 0 ? UNKNOWN : cache.get(quickHash);
  }

  /**
   * Finds the path without the quick hash, and checks what that stood for. The caller makes {@code
   * stack}, as near to the bridge as it can: every frame costs time.
   */
  public int learn(long quickHash, Throwable stack) {
    long hash = Backtraces.USABLE ? Backtraces.hash(stack) : 0;
    int path = find(hash);
    path = path != UNKNOWN ? path : name(hash, stack);
    int believed = find(quickHash);
    if (believed != UNKNOWN) {
      quick.checked(believed == path);
    } else if (quickHash != 0) {
      cache.put(quickHash, path);
    }
    return path;
  }

  /** For a stack of any thread, innermost frame first. It gets no id. */
  public CallPath describe(List<NamedFrame> stack) {
    return origins.describe(stack);
  }

  public boolean isJdksOrBindings(Class<?> type) {
    return origins.isJdksOrBindings(type);
  }

  private int name(long hash, Throwable stack) {
    Faults.requireStack();
    List<NamedFrame> whole = hash == 0 ? null : names.of(stack);
    List<NamedFrame> all =
        whole != null ? whole : WALKER.walk(frames -> frames.map(NamedFrame::of).toList());
    int from = 0;
    while (from < all.size() && !isHidden(all.get(from))) {
      from++;
    }
    while (from < all.size() && isHidden(all.get(from))) {
      from++;
    }
    int path = idOf(all.subList(from, all.size()));
    // The hash of a Throwable that was cut short says nothing of the rest.
    if (whole != null) {
      cache.put(hash, path);
    }
    return path;
  }

  private boolean isHidden(NamedFrame frame) {
    return frame.type().getName().equals(innermostHidden);
  }

  /** Innermost frame first. */
  public int idOf(List<NamedFrame> stack) {
    return table.idOf(origins.describe(stack));
  }

  public int idOf(CallPath path) {
    return table.idOf(path);
  }

  /** For the stack of a thread that waits for another's call. NONE if it has no line to give. */
  public int idOfInferred(List<NamedFrame> stack) {
    CallPath path = origins.describe(stack);
    // As a virtual thread's carrier.
    boolean hasNoLine =
        path.frames().stream().allMatch(frame -> frame.origin() == Frame.Origin.PLATFORM);
    return hasNoLine ? PathTable.NONE : table.idOf(path.under(Frame.INFERRED));
  }
}
