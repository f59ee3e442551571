package dev.gpuagent.instrumentation.calls;

import dev.gpuagent.recorder.RecordSink;

/** The native door, as the Java door's handlers need it. */
public interface OtherDoor {
  /** Waits, briefly, until the calls that it has seen so far are posted. */
  void catchUp();

  /** Counts the calls that it had no room for. */
  void book(RecordSink sink);
}
