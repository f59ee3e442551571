package dev.gpuagent.backends.cuda;

import dev.gpuagent.recorder.FlatRecord;
import org.jspecify.annotations.Nullable;

/** A way to time CUDA work. The program's threads call it around their calls. */
interface Timer {
  /** Directly precedes the native call. */
  Ending begin(FlatRecord call, @Nullable Submission submission);

  /** Posts a call that native interception has seen, with CUPTI's id for it. */
  void post(FlatRecord call, long correlation);

  /** Whether it must be told each call's work. */
  boolean needsSubmissions();

  /** Precedes the end of a context. */
  void contextEnding(long context);

  /**
   * Precedes a call that ends a device's primary context if no one else holds it. What it gives
   * must follow that call.
   */
  Runnable primaryContextMayEnd(int ordinal);

  /** From any thread. */
  default void contextEnded(long timeNs) {}
}
