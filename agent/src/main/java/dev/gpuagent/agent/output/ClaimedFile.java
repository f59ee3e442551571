package dev.gpuagent.agent.output;

import dev.gpuagent.instrumentation.host.FileClaim;
import dev.gpuagent.model.Text;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A trace file that this process alone writes, from its start. */
final class ClaimedFile extends FileOutputStream {
  /** A packet's tag and length, and the tag of the compressed packets in it. */
  private static final Pattern START_OF_TRACE =
      Pattern.compile("\\n[\\x80-\\xff]{0,4}[\\x00-\\x7f]\\x92\\x03");

  private final FileClaim claim;

  private ClaimedFile(RandomAccessFile file, FileClaim claim) throws IOException {
    super(file.getFD());
    this.claim = claim;
  }

  /**
   * At a name that the user gave, which may be a link. Null if another process is writing it, as
   * JVMs that share JAVA_TOOL_OPTIONS would.
   */
  static @Nullable ClaimedFile given(Path path) throws IOException {
    try {
      new FileOutputStream(path.toFile(), true).close();
    } catch (FileNotFoundException e) {
      // The reason follows the file's name, in brackets.
      throw new IOException(Text.reason(e).replaceFirst("^.* \\((.*)\\)$", "$1"), e);
    }
    return open(path.toRealPath(), true, false);
  }

  /**
   * At a name that the agent chose, where anyone may have put anything. Null unless the name is
   * free, or holds an old trace of this user's that has no other name.
   */
  static @Nullable ClaimedFile chosen(Path path) throws IOException {
    // Looking first spares a FIFO's reader the wake-up. The claim looks again, at what it opened.
    boolean taken = Files.exists(path, LinkOption.NOFOLLOW_LINKS);
    if (taken
        ? !Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
        : !path.toFile().createNewFile()) {
      return null;
    }
    ClaimedFile file = open(path, false, !taken);
    if (file == null && !taken && !Files.isWritable(path)) {
      throw new AccessDeniedException(path.toString());
    }
    return file;
  }

  /** Some file systems give a new file to another owner. */
  private static @Nullable ClaimedFile open(Path path, boolean given, boolean isNew)
      throws IOException {
    FileClaim claim = FileClaim.of(path);
    RandomAccessFile file = null;
    ClaimedFile opened = null;
    try {
      if (claim != null && (given || (claim.hasOneName() && (isNew || claim.isOwn())))) {
        file = new RandomAccessFile(claim.file(), "rw");
        if (file.length() == 0 || (!isNew && isTrace(file))) {
          file.setLength(0);
          opened = new ClaimedFile(file, claim);
        } else if (given) {
          throw new IOException("it exists and is not a trace");
        }
      }
      return opened;
    } finally {
      if (opened == null && claim != null) {
        claim.close();
      }
      if (opened == null && file != null) {
        file.close();
      }
    }
  }

  private static boolean isTrace(RandomAccessFile file) throws IOException {
    byte[] start = new byte[(int) Math.min(8, file.length())];
    file.readFully(start);
    return START_OF_TRACE.matcher(new String(start, StandardCharsets.ISO_8859_1)).lookingAt();
  }

  @Override
  public void close() throws IOException {
    try {
      super.close();
    } finally {
      claim.close();
    }
  }
}
