package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.instrumentation.natives.Signature;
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

  /** The API whose calls the native door must leave to this one, as {@link Mailbox#claim} takes. */
  default int claims(boolean recorded) {
    return 0;
  }

  /** Tells the native door's hook what {@link #replay} needs. False if it is not to be hooked. */
  default boolean outline(Signature shape) {
    return false;
  }

  /** Records a call that the native door has seen, which is over. */
  default void replay(Invocation call, @Nullable Object result) {
    Exit exit = enter(call);
    if (exit != null) {
      exit.exit(call, result);
    }
  }

  /** Follows the native call. */
  interface Exit {
    /** Takes the result, or what was thrown, and gives the result that the program is to see. */
    @Nullable Object exit(Invocation call, @Nullable Object result);
  }

  /** One that only keeps the agent's books, and leaves nothing in the trace. */
  interface Silent extends Handler {
    @Override
    default boolean wantsStack(Invocation call) {
      return false;
    }
  }
}
