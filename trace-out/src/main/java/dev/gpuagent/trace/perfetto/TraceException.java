package dev.gpuagent.trace.perfetto;

import java.io.IOException;
import java.nio.file.Path;

/** A trace file that cannot be used. The message is for the user and names the file. */
public final class TraceException extends IOException {
  private static final long serialVersionUID = 1;

  private final boolean withoutEvents;

  public TraceException(Path file, String problem) {
    this(file, problem, false);
  }

  private TraceException(Path file, String problem, boolean withoutEvents) {
    super(file + " " + problem);
    this.withoutEvents = withoutEvents;
  }

  /** For what a process leaves behind when it is killed before its first write is done. */
  static TraceException withoutEvents(Path file, String problem) {
    return new TraceException(file, problem, true);
  }

  boolean isWithoutEvents() {
    return withoutEvents;
  }
}
