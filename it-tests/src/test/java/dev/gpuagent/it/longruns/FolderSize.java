package dev.gpuagent.it.longruns;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Watches how much a folder's files take, all along. */
public final class FolderSize implements AutoCloseable {
  private final File folder;
  private final AtomicLong peakBytes = new AtomicLong();
  private final Thread thread = new Thread(this::poll);
  private volatile boolean closed;

  public FolderSize(Path folder) {
    this.folder = folder.toFile();
    thread.start();
  }

  public long peakBytes() {
    return peakBytes.get();
  }

  private void poll() {
    while (!closed) {
      File[] files = requireNonNullElse(folder.listFiles(), new File[0]);
      long bytes = Arrays.stream(files).mapToLong(File::length).sum();
      // Else the sum may be of files that were never there together.
      if (Arrays.stream(files).allMatch(File::exists)) {
        peakBytes.accumulateAndGet(bytes, Math::max);
      }
      LockSupport.parkNanos(2_000_000);
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
