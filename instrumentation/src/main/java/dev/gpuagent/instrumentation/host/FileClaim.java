package dev.gpuagent.instrumentation.host;

import com.sun.jna.Platform;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A lock on a file against other recordings, taken without following a link. It uses no
 * FileChannel, as on Java 17 the first one fixes the network's system properties for good.
 */
public interface FileClaim extends Closeable {
  /** Null if the path is a link or no regular file, cannot be written, or is claimed already. */
  static @Nullable FileClaim of(Path file) throws IOException {
    return Platform.isWindows() ? WindowsClaim.of(file) : UnixClaim.of(file);
  }

  /** Names the very file that is claimed, whatever has since been put at its path. */
  File file();

  /** False if it has a second name: a hard link. */
  boolean hasOneName() throws IOException;

  /** Whether this process's user owns it, as far as the system tells. */
  boolean isOwn() throws IOException;

  @Override
  void close();
}
