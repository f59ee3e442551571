package dev.gpuagent.agent.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.util.Objects.requireNonNull;

import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.model.Text;
import dev.gpuagent.trace.perfetto.TraceException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** Writes a file whole or not at all, so that a failure leaves an older one as it was. */
final class OutputFile {
  private OutputFile() {}

  /** Produces the bytes. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  static void write(Path file, Content content) throws IOException {
    try {
      if (!file.isAbsolute() && BadOption.isFolderUnreadable()) {
        throw new IOException("its folder cannot be named");
      } else if (!Files.exists(file)) {
        replace(file.toAbsolutePath(), content);
      } else if (!Files.isRegularFile(file) || file.startsWith("/dev/stdout")) {
        // A pipe or a device cannot be replaced.
        fill(Files.newOutputStream(file, APPEND), content);
      } else if (Files.isWritable(file)) {
        replace(file.toRealPath(), content);
      } else {
        throw new AccessDeniedException(file.toString());
      }
    } catch (TraceException e) {
      throw e;
    } catch (IOException e) {
      throw new IOException(file + " cannot be written: " + Text.reason(e), e);
    }
  }

  private static void replace(Path file, Content content) throws IOException {
    Path folder = requireNonNull(file.getParent());
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    Path draft = folder.resolve(".gpuagent-" + UUID.randomUUID() + ".tmp");
    // For Ctrl-C.
    draft.toFile().deleteOnExit();
    try {
      fill(Files.newOutputStream(draft, CREATE_NEW), content);
      if (Files.exists(file)
          && Files.getFileAttributeView(file, PosixFileAttributeView.class) != null) {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
      }
      Files.move(draft, file, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void fill(OutputStream target, Content content) throws IOException {
    try (OutputStream out = new BufferedOutputStream(target)) {
      content.writeTo(out);
    }
  }
}
