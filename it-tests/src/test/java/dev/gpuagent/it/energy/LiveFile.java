package dev.gpuagent.it.energy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuagent.it.harness.Command;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** A file that, like one of sysfs, works out its number when it is read. */
final class LiveFile implements AutoCloseable {
  private final Path file;
  private volatile boolean closed;

  LiveFile(Path file, Supplier<Object> number) throws IOException {
    this.file = file;
    new Command(Files.createDirectories(file.getParent()), "mkfifo", file).run().succeeded();
    Thread writer = new Thread(() -> serve(number));
    writer.setDaemon(true);
    writer.start();
  }

  private void serve(Supplier<Object> number) {
    while (!closed) {
      try (OutputStream out = new FileOutputStream(file.toFile())) {
        out.write((number.get() + "\n").getBytes(UTF_8));
      } catch (IOException readerHasLeft) {
        // It takes one line.
      }
    }
  }

  @Override
  public void close() throws IOException {
    closed = true;
    // Wakes the writer.
    new java.io.RandomAccessFile(file.toFile(), "rw").close();
  }
}
