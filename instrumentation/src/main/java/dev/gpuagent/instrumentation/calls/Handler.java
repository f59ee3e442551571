package dev.gpuagent.instrumentation.calls;

import org.jspecify.annotations.Nullable;

/** What to do around one function. It runs on the program's thread, and must not block. */
public interface Handler {
  /**
   * Precedes the native call. Null if there is nothing to record after it. If it throws, its
   * changes to the arguments are undone, and it may be tried again.
   */
  @Nullable Exit enter(Invocation call);

  /** Whether the call gives a device work, which may be lost with it. */
  default boolean causesWork() {
    return false;
  }

  /** Whether it may record this call. */
  default boolean wantsStack(Invocation call) {
    return true;
  }

  /** Whether the hooks must leave out the calls of its API that the native call makes. */
  default boolean hidesFromHooks(boolean recorded) {
    return false;
  }

  /** Follows the native call. */
  interface Exit {
    /** Takes the result, or what was thrown, and gives the result that the program is to see. */
    @Nullable Object exit(Invocation call, @Nullable Object result);
  }

  /** One that only keeps the agent up to date, and leaves nothing in the trace. */
  interface Silent extends Handler {
    @Override
    default boolean wantsStack(Invocation call) {
      return false;
    }
  }
}
