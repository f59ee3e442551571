package dev.gpuagent.backends;

import dev.gpuagent.trace.model.EventSink;

/** Something that another thread leaves for the collector. */
public interface Delivery {
  /** Runs on the collector's thread. */
  void deliver(EventSink sink);

  /** Runs instead, on any thread, if the recording has ended. */
  default void abandon() {}
}
