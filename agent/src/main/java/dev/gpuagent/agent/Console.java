package dev.gpuagent.agent;

import static java.util.stream.Collectors.joining;

import dev.gpuagent.model.Text;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.io.FileDescriptor;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.LinkedHashSet;
import java.util.NoSuchElementException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Standard error, past System.err: the program may have replaced that with a logger that is closed
 * by now, or may hold its lock. It may also be a pipe that no one reads, so a thread of its own
 * does the writing.
 */
final class Console implements Log {
  private static final int MAX_WARNINGS = 100;
  private static final long PATIENCE_MS = 1000;

  /**
   * Opened before a security manager can come. A descriptor remembers every stream, so there is
   * one.
   */
  private static final OutputStream ERR = standardError();

  /** A writer that has not come back in time. */
  private static volatile @Nullable Thread stuck;

  private final Set<String> warnings = new LinkedHashSet<>();
  private volatile boolean verbose;

  /**
   * jshell runs snippets in a JVM whose standard error nobody reads, so that takes jshell's own.
   */
  private static OutputStream standardError() {
    if (System.getProperty("sun.java.command", "").startsWith("jdk.jshell.execution.")) {
      try {
        long jshell = ProcessHandle.current().parent().orElseThrow().pid();
        return new FileOutputStream("/proc/" + jshell + "/fd/2", true);
      } catch (FileNotFoundException | NoSuchElementException notLinux) {
        return new FileOutputStream(FileDescriptor.err);
      }
    }
    return new FileOutputStream(FileDescriptor.err);
  }

  static void say(String message) {
    print("gpuagent: " + Text.printable(message));
  }

  static void print(String text) {
    Thread earlier = stuck;
    if (text.isEmpty() || (earlier != null && earlier.isAlive())) {
      return;
    }
    byte[] bytes =
        (text.endsWith("\n") ? text : text + System.lineSeparator())
            .getBytes(Charset.defaultCharset());
    Thread writer = OwnThreads.runBriefly("gpuagent-console", writing(bytes), PATIENCE_MS);
    if (writer.isAlive()) {
      stuck = writer;
    }
  }

  /** Loads what it takes to write, as a message may be that the jar can no longer be read. */
  static void preload() {
    writing(new byte[0]);
  }

  @SuppressWarnings("UnnecessaryLambda")
  private static Runnable writing(byte[] bytes) {
    return () -> new PrintStream(ERR).write(bytes, 0, bytes.length);
  }

  synchronized void reset(boolean showDetails) {
    warnings.clear();
    verbose = showDetails;
  }

  /** For a caller in another process, who does not see this one's standard error. */
  synchronized String warnings() {
    return warnings.stream()
        .map(message -> "gpuagent: " + Text.printable(message) + System.lineSeparator())
        .collect(joining());
  }

  @Override
  public void warn(String message) {
    synchronized (this) {
      if (warnings.size() >= MAX_WARNINGS || !warnings.add(message)) {
        return;
      }
    }
    say(message);
  }

  @Override
  public void detail(String message) {
    if (verbose) {
      print(
          message
              .lines()
              .map(line -> "gpuagent: " + Text.printable(line.replace("\t", "  ")))
              .collect(joining(System.lineSeparator())));
    }
  }
}
