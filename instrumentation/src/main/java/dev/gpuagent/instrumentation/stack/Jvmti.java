package dev.gpuagent.instrumentation.stack;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The Java side of tool.c: stacks and the names of their frames, from the JVM's tool interface. */
public final class Jvmti {

  private static volatile boolean connected;

  /** Changes with each redefinition. */
  public static final AtomicInteger CLASS_VERSION = new AtomicInteger();

  private Jvmti() {}

  /** The class must be kept from being unloaded since the method was seen. */
  public static NamedFrame frame(Class<?> type, long method, long location) {
    return frameAtLine(type, method, lineOf(method, location));
  }

  public static NamedFrame frameAtLine(Class<?> type, long method, int line) {
    return NamedFrame.ofMethod(
        type, requireNonNullElse(nameOf(method), "unknown"), fileOf(type), line);
  }

  /** Precedes all the rest, once the agent's library is loaded. False if the JVM refuses. */
  public static boolean connect() {
    connected = getEnvironment();
    return connected;
  }

  /** Precedes each redefinition of a class, after which a stack may have other lines. */
  public static void noteRedefinition() {
    CLASS_VERSION.incrementAndGet();
    if (connected) {
      countRedefinition();
    }
  }

  /**
   * Stops that thread alone, and fills the array with pairs of a method and a location in it,
   * innermost first. Returns their number, which is 0 if the thread has ended.
   */
  public static native int walk(Thread thread, long[] pairs);

  /**
   * On Linux: the library of a native method that the thread was just in, or with 0 of an FFM
   * downcall. Null if it is not known.
   */
  public static native @Nullable String libraryOf(Thread thread, long method);

  /** Null if it has been unloaded. */
  public static native @Nullable Class<?> classOf(long method);

  private static native boolean getEnvironment();

  private static native void countRedefinition();

  private static native @Nullable String nameOf(long method);

  private static native @Nullable String fileOf(Class<?> type);

  /** As in a stack trace, or 0 if the class has no lines. */
  private static native int lineOf(long method, long location);
}
