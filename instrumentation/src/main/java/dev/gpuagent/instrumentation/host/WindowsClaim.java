package dev.gpuagent.instrumentation.host;

import static dev.gpuagent.instrumentation.host.NativeLibraries.system;

import com.sun.jna.Native;
import com.sun.jna.WString;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A claim on Windows: a handle with a lock, which also keeps the name from being given away. */
final class WindowsClaim implements FileClaim {
  private static final int GENERIC_READ_AND_WRITE = 0xC0000000;
  private static final int SHARE_READ_AND_WRITE = 1 | 2;
  private static final int OPEN_EXISTING = 3;
  private static final int OPEN_REPARSE_POINT = 0x200000;
  private static final long INVALID_HANDLE = -1;
  private static final int ERROR_LOCK_VIOLATION = 33;

  // BY_HANDLE_FILE_INFORMATION, as ints.
  private static final int INFORMATION_INTS = 13;
  private static final int NUMBER_OF_LINKS = 10;

  private final Path path;
  private long handle;

  private WindowsClaim(long handle, Path path) {
    this.handle = handle;
    this.path = path;
  }

  static @Nullable FileClaim of(Path file) {
    String name = file.toAbsolutePath().normalize().toString();
    // The prefix lifts the limit of 260 characters.
    WString longName =
        new WString(name.startsWith("\\\\") ? "\\\\?\\UNC" + name.substring(1) : "\\\\?\\" + name);
    Object[] arguments = {
      longName,
      GENERIC_READ_AND_WRITE,
      SHARE_READ_AND_WRITE,
      0L,
      OPEN_EXISTING,
      OPEN_REPARSE_POINT,
      0L
    };
    long handle = NativeLibraries.systemLibrary().getFunction("CreateFileW").invokeLong(arguments);
    if (handle == INVALID_HANDLE) {
      return null;
    }
    WindowsClaim claim = new WindowsClaim(handle, file);
    // A byte far past the end, because a lock also keeps readers out.
    if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
        && (system("LockFile", handle, -2, Integer.MAX_VALUE, 1, 0) != 0
            || Native.getLastError() != ERROR_LOCK_VIOLATION)) {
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
  public boolean hasOneName() {
    int[] information = new int[INFORMATION_INTS];
    return system("GetFileInformationByHandle", handle, information) == 0
        || information[NUMBER_OF_LINKS] <= 1;
  }

  /** An owner there can be a group, and says little. */
  @Override
  public boolean isOwn() {
    return true;
  }

  @Override
  public void close() {
    long open = handle;
    handle = INVALID_HANDLE;
    if (open != INVALID_HANDLE) {
      system("CloseHandle", open);
    }
  }
}
