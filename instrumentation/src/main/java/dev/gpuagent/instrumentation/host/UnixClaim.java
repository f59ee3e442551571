package dev.gpuagent.instrumentation.host;

import static dev.gpuagent.instrumentation.host.NativeLibraries.system;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A claim on Linux or macOS: a descriptor with {@code flock}. */
final class UnixClaim implements FileClaim {
  private static final int O_RDWR = 2;
  private static final int O_NONBLOCK = Platform.isMac() ? 0x4 : 0x800;
  private static final int O_CLOEXEC = Platform.isMac() ? 0x1000000 : 0x80000;
  private static final int O_NOFOLLOW =
      Platform.isMac() ? 0x100 : Platform.isARM() || Platform.isPPC() ? 0x8000 : 0x20000;
  private static final int LOCK_EX_AND_NB = 2 | 4;
  private static final int EWOULDBLOCK = Platform.isMac() ? 35 : 11;

  private final Path path;
  private int descriptor;

  private UnixClaim(int descriptor, Path file) {
    this.descriptor = descriptor;
    Path byDescriptor =
        Path.of(Platform.isMac() ? "/dev/fd" : "/proc/self/fd", Integer.toString(descriptor));
    path = Files.exists(byDescriptor) ? byDescriptor : file;
  }

  static @Nullable FileClaim of(Path file) {
    byte[] name =
        (file + "\0").getBytes(Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8")));
    int descriptor = system("open", name, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0) {
      return null;
    }
    UnixClaim claim = new UnixClaim(descriptor, file);
    // Any other error means that the file system has no locks.
    if (Files.isRegularFile(claim.path)
        && (system("flock", descriptor, LOCK_EX_AND_NB) == 0
            || Native.getLastError() != EWOULDBLOCK)) {
      return claim;
    }
    claim.close();
    return null;
  }

  @Override
  public File file() {
    return path.toFile();
  }

  @Override
  public boolean hasOneName() throws IOException {
    return Files.getAttribute(path, "unix:nlink").equals(1);
  }

  @Override
  public boolean isOwn() throws IOException {
    return Files.getAttribute(path, "unix:uid").equals(system("geteuid"));
  }

  @Override
  public void close() {
    // Closed twice, the number might be one of the program's files by then.
    int open = descriptor;
    descriptor = -1;
    if (open >= 0) {
      system("close", open);
    }
  }
}
