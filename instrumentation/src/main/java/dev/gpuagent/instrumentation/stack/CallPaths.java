package dev.gpuagent.instrumentation.stack;

import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The calling thread's stack, from the binding's method outwards. Takes no lock once it is known.
 */
public final class CallPaths {
  /** Past either limit the table starts afresh, which costs time but no exactness. */
  private static final int MAX_PATHS = 16_384;

  private static final int MAX_FRAMES = 1_000_000;

  private static final StackWalker WALKER =
      StackWalker.getInstance(
          Set.of(
              StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_REFLECT_FRAMES));

  private final Map<Long, CallPath> byHash = new ConcurrentHashMap<>();
  private final Map<CallPath, CallPath> paths = new ConcurrentHashMap<>();
  private final Map<String, Frame> frames = new ConcurrentHashMap<>();
  private final AtomicInteger frameCount = new AtomicInteger();
  private final String innermostHidden;
  private final Origins origins;

  /** Frames up to and including the class {@code innermostHidden} are the agent's own. */
  public CallPaths(String innermostHidden, Origins origins) {
    this.innermostHidden = innermostHidden;
    this.origins = origins;
  }

  public static boolean isFast() {
    return Backtraces.USABLE;
  }

  /** The caller makes {@code stack}, as near to the bridge as it can: every frame costs time. */
  public CallPath of(Throwable stack) {
    long hash = Backtraces.USABLE ? Backtraces.hash(stack) : Backtraces.UNKNOWN;
    CallPath known = byHash.get(hash);
    return known != null ? known : walk(hash, stack);
  }

  private CallPath walk(long hash, Throwable stack) {
    if (byHash.size() >= MAX_PATHS || paths.size() >= MAX_PATHS || frameCount.get() >= MAX_FRAMES) {
      byHash.clear();
      paths.clear();
      frames.clear();
      frameCount.set(0);
    }
    List<Frame> walked = new ArrayList<>();
    boolean[] outside = {false};
    WALKER.forEach(
        frame -> {
          if (outside[0]) {
            walked.add(intern(frame));
          }
          outside[0] |= frame.getClassName().equals(innermostHidden);
        });
    CallPath fresh = new CallPath(walked);
    CallPath path = requireNonNullElse(paths.putIfAbsent(fresh, fresh), fresh);
    frameCount.addAndGet(walked.size());
    // The JVM cuts a deep Throwable short. Its hash then says nothing of the rest.
    if (hash != Backtraces.UNKNOWN && framesOutside(stack) >= walked.size()) {
      byHash.put(hash, path);
    }
    return path;
  }

  private int framesOutside(Throwable stack) {
    StackTraceElement[] elements = stack.getStackTrace();
    for (int i = 0; i < elements.length; i++) {
      if (elements[i].getClassName().equals(innermostHidden)) {
        return elements.length - i - 1;
      }
    }
    return -1;
  }

  private Frame intern(StackWalker.StackFrame frame) {
    String function = frame.getClassName() + "." + frame.getMethodName();
    int line = Math.max(0, frame.getLineNumber());
    Frame.Origin origin = origins.of(frame.getDeclaringClass(), function);
    return frames.computeIfAbsent(
        function + ":" + line + origin,
        key -> new Frame(function, frame.getFileName(), line, origin));
  }
}
