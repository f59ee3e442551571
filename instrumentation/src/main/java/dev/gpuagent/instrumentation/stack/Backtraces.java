package dev.gpuagent.instrumentation.stack;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the raw stack that HotSpot keeps in a Throwable, without decoding it. The layout is the
 * JVM's own affair, so it is used only after it has told some known stacks apart.
 */
final class Backtraces {

  // A chunk of frames is an array of these parallel arrays, and a link to the next chunk.
  private static final int METHODS = 0;
  private static final int BYTECODE_INDEXES = 1;
  private static final int CLASSES = 2;
  private static final int NAMES = 3;

  /** Newer JVMs have one more array before the link. */
  private static final int NEXT_FROM_END = 2;

  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private static final @Nullable VarHandle BACKTRACE = backtraceField();
  static final boolean USABLE = BACKTRACE != null && passesSelfCheck();

  private Backtraces() {}

  static long hash(Throwable stack) {
    long hash = 0;
    Object[] chunk = BACKTRACE == null ? null : (Object[]) (Object) BACKTRACE.get(stack);
    for (; chunk != null; chunk = (Object[]) chunk[chunk.length - NEXT_FROM_END]) {
      short[] methods = (short[]) chunk[METHODS];
      int[] indexes = (int[]) chunk[BYTECODE_INDEXES];
      Object[] classes = (Object[]) chunk[CLASSES];
      long[] names = (long[]) chunk[NAMES];
      for (int i = 0; i < classes.length && classes[i] != null; i++) {
        long place = ((long) System.identityHashCode(classes[i]) << 32) ^ indexes[i];
        hash =
            Long.rotateLeft((hash ^ place) * MULTIPLIER, 29)
                + (names[i] * 31 + methods[i]) * MULTIPLIER;
      }
    }
    return hash;
  }

  private static @Nullable VarHandle backtraceField() {
    try {
      return MethodHandles.privateLookupIn(Throwable.class, MethodHandles.lookup())
          .findVarHandle(Throwable.class, "backtrace", Object.class);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  private static boolean passesSelfCheck() {
    try {
      return SelfCheck.passes(() -> hash(new Throwable()));
    } catch (RuntimeException anotherLayout) {
      return false;
    }
  }
}
