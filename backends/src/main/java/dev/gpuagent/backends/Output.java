package dev.gpuagent.backends;

import dev.gpuagent.trace.model.EventSink;

/** Where the collector puts events. It calls every method from its own thread. */
public interface Output extends EventSink {
  /** Makes all events so far survive a crash. */
  void flush();

  /** Called once, last. */
  void close(boolean complete);
}
