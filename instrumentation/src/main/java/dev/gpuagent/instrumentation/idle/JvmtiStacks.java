package dev.gpuagent.instrumentation.idle;

import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.instrumentation.stack.Jvmti;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Frame;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes a platform thread's stack by a handshake with that thread alone. On Java 17, {@link
 * Thread#getStackTrace} would stop all threads, and on none does it tell a frame's class. For one
 * thread.
 */
final class JvmtiStacks {
  private static final int MAX_DEPTH = 512;
  private static final int MAX_FRAMES = 8192;

  private static @Nullable Boolean connected;

  private final Function<List<StackWalker.StackFrame>, CallPath> describer;
  private final long[] pairs = new long[2 * MAX_DEPTH];

  // They hold no class, so that a plugin can be unloaded.
  private final Map<LongBuffer, Stack> stacks = new HashMap<>();
  private final Map<Frame, Frame> frames = new HashMap<>();
  private int cachedFrames;

  JvmtiStacks(Function<List<StackWalker.StackFrame>, CallPath> describer) {
    this.describer = describer;
  }

  static synchronized boolean isUsable() {
    if (connected == null) {
      connected = OwnLibrary.exists() && Jvmti.connect();
    }
    return connected;
  }

  /** Returns the depth, which is 0 if the thread has ended. */
  int take(Thread thread) {
    return Jvmti.walk(thread, pairs);
  }

  /** Of the stack that was taken last. */
  Stack name(int depth) {
    LongBuffer key = LongBuffer.wrap(Arrays.copyOf(pairs, 2 * depth));
    Stack stack = stacks.get(key);
    if (stack == null) {
      cachedFrames += depth;
      if (cachedFrames > MAX_FRAMES) {
        stacks.clear();
        frames.values().removeIf(frame -> frames.size() > MAX_FRAMES / 4);
        cachedFrames = depth;
      }
      stack = describe(depth);
      stacks.put(key, stack);
    }
    return stack;
  }

  private Stack describe(int depth) {
    List<StackWalker.StackFrame> named = new ArrayList<>();
    boolean inAgent = false;
    for (int i = 0; i < depth; i++) {
      long method = pairs[2 * i];
      Class<?> type = Jvmti.classOf(method);
      if (type == null || type.isHidden()) {
        continue;
      }
      if (type.getClassLoader() == getClass().getClassLoader()
          || type.getName().equals(Stack.BRIDGE)) {
        inAgent = true;
        named.clear();
      } else {
        named.add(Jvmti.frame(type, method, pairs[2 * i + 1]));
      }
    }
    // A sample is kept for a while, so it shares its frames with the others.
    CallPath path =
        new CallPath(
            describer.apply(named).frames().stream()
                .map(frame -> frames.computeIfAbsent(frame, Function.identity()))
                .toList());
    boolean inNative = !inAgent && !named.isEmpty() && named.get(0).isNativeMethod();
    return new Stack(path, inAgent, inNative ? path.frames().get(0).function() : "");
  }
}
