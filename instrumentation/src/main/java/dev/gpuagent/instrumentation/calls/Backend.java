package dev.gpuagent.instrumentation.calls;

/**
 * One GPU API's part of one recording. Its handlers find it with {@link Session#part}. It leaves
 * the driver alone until a call needs it.
 */
public interface Backend {
  /** The API's name, as users know it. */
  String name();

  /** False if the driver reports a call's work even if the call goes unrecorded. */
  default boolean losesWorkOfMissedCalls() {
    return true;
  }

  /**
   * Whether a binding has made the calling thread for its own use, so that its calls are left out.
   */
  default boolean ownsThread(String threadName) {
    return false;
  }

  /**
   * Has native interception see the API, if that is asked for. One thread calls this and the next
   * two.
   *
   * @param wanted the bits of {@code LibraryListener.take}
   */
  default void hook(int wanted, Publisher hooks) {}

  /** Native interception has posted the calls that ended before this time. */
  default void postedUntil(long timeNs) {}

  /** Follows the last call that native interception posts. The hooks may stay if the JVM exits. */
  default void unhook(boolean exiting) {}

  /** Ends a recording after which the JVM goes on. */
  default void close() {}

  /** Takes the functions that native interception is to record. */
  interface Publisher {
    /** Fills the struct signature at that address, which the function's hook reads. */
    void publish(String name, GpuFunction function, long signature);
  }
}
