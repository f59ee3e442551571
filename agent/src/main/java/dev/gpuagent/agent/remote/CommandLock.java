package dev.gpuagent.agent.remote;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * An empty file that a command keeps locked while it lives. The system frees the lock when the
 * command dies, and not while it is suspended. A process id would not do: a zombie keeps it, it is
 * used again, and in a container it means another process.
 */
public final class CommandLock implements Closeable {
  /** What either side says if it cannot use the file. */
  public static final String UNUSABLE = "the recording will go on if its command is killed: ";

  private final FileChannel channel;

  private CommandLock(FileChannel channel) {
    this.channel = channel;
  }

  /** For the command. */
  public static CommandLock hold(Path file) throws IOException {
    FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    try {
      // The command may be root's. This comes first, as it closes the file, which frees any lock.
      PosixFileAttributeView attributes =
          Files.getFileAttributeView(file, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
      if (attributes != null) {
        attributes.setPermissions(PosixFilePermissions.fromString("r--r--r--"));
      }
      channel.lock();
      return new CommandLock(channel);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  /** For the JVM. Both sides have the file open then, so it needs no name any longer. */
  public static CommandLock observe(Path file) throws IOException {
    CommandLock lock = new CommandLock(FileChannel.open(file, LinkOption.NOFOLLOW_LINKS));
    file.toFile().delete();
    return lock;
  }

  /** For the JVM, until it is false. */
  public boolean isHeld() throws IOException {
    return channel.tryLock(0, Long.MAX_VALUE, true) == null;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
