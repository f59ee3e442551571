package dev.gpuagent.agent.output;

import dev.gpuagent.model.Event;
import dev.gpuagent.recorder.Log;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports the garbage collector's pauses, which the JVM gives to the millisecond. */
public final class GcPauses {
  private final Consumer<Event> out;
  private final Log log;
  private @Nullable GcListener listener;
  private boolean closed;

  public GcPauses(Consumer<Event> out, Log log) {
    this.out = out;
    this.log = log;
  }

  public synchronized void start() {
    try {
      listener = closed || listener != null ? listener : new GcListener(out);
    } catch (LinkageError e) {
      log.detail("GC pauses are not recorded, as this runtime lacks the module java.management");
    }
  }

  public synchronized void close() {
    closed = true;
    if (listener != null) {
      GcListener open = listener;
      listener = null;
      open.close();
    }
  }
}
