package dev.gpuagent.instrumentation.stack;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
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

  /** Equal hashes are one line of one version of a method. */
  record RawFrame(Class<?> type, long hash) {}

  static long hash(Throwable stack) {
    long hash = 0;
    for (Object[] chunk = first(stack); chunk != null; chunk = after(chunk)) {
      Object[] classes = (Object[]) chunk[CLASSES];
      for (int i = 0; i < classes.length && classes[i] != null; i++) {
        hash = Long.rotateLeft(hash * MULTIPLIER, 29) ^ hashOf(chunk, i);
      }
    }
    return hash;
  }

  /** Those of its stack trace, in that order. */
  static List<RawFrame> frames(Throwable stack) {
    List<RawFrame> frames = new ArrayList<>();
    for (Object[] chunk = first(stack); chunk != null; chunk = after(chunk)) {
      Object[] classes = (Object[]) chunk[CLASSES];
      for (int i = 0; i < classes.length && classes[i] != null; i++) {
        frames.add(new RawFrame((Class<?>) classes[i], hashOf(chunk, i)));
      }
    }
    return frames;
  }

  private static long hashOf(Object[] chunk, int i) {
    long place =
        (long) System.identityHashCode(((Object[]) chunk[CLASSES])[i]) << Integer.SIZE
            | Integer.toUnsignedLong(((int[]) chunk[BYTECODE_INDEXES])[i]);
    long method = ((long[]) chunk[NAMES])[i] * 65_537 + ((short[]) chunk[METHODS])[i];
    return (Long.rotateLeft(place * MULTIPLIER, 29) ^ method) * MULTIPLIER;
  }

  private static Object @Nullable [] first(Throwable stack) {
    return BACKTRACE == null ? null : (Object[]) (Object) BACKTRACE.get(stack);
  }

  private static Object @Nullable [] after(Object[] chunk) {
    return (Object[]) chunk[chunk.length - NEXT_FROM_END];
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
      Throwable here = new Throwable();
      StackTraceElement[] named = here.getStackTrace();
      List<RawFrame> raw = frames(here);
      boolean alike = raw.size() == named.length;
      for (int i = 0; alike && i < named.length; i++) {
        alike = raw.get(i).type.getName().equals(named[i].getClassName());
      }
      return alike && SelfCheck.passes(() -> hash(new Throwable()));
    } catch (RuntimeException anotherLayout) {
      return false;
    }
  }
}
