package dev.gpuagent.instrumentation.natives;

import dev.gpuagent.instrumentation.stack.Jvmti;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Java side of caller.c, which tells who made a call. */
public final class Callers {
  /** Stacks have numbers below this. */
  public static final int STACK_NUMBERS = 1 << 16;

  private static final int FRAME_WORDS = 3;

  private Callers() {}

  /** The frames of a {@link Message#STACK}, innermost first. Call it once for each. */
  public static List<StackWalker.StackFrame> framesOf(Message stack) {
    long[] words = stack.body();
    List<StackWalker.StackFrame> frames = new ArrayList<>();
    for (int at = 0; at < words.length; at += FRAME_WORDS) {
      Class<?> type = takeClass(words[at + 2]);
      if (type != null && !type.isHidden()) {
        frames.add(Jvmti.frame(type, words[at], words[at + 1]));
      }
    }
    return frames;
  }

  /** False if this JVM's threads cannot be named. */
  public static native boolean start(boolean withStacks);

  /** With 0, the quick hash is not used. */
  public static native void checkQuickHashEvery(int calls);

  private static native @Nullable Class<?> takeClass(long reference);
}
