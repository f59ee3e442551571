package dev.gpuagent.trace.perfetto;

import java.io.IOException;
import java.nio.file.Path;

/** A trace file that cannot be used. The message is for the user and names the file. */
public final class TraceException extends IOException {
  private static final long serialVersionUID = 1;

  public TraceException(Path file, String problem) {
    super(file + " " + problem);
  }
}
