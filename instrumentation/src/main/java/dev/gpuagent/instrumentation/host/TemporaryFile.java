package dev.gpuagent.instrumentation.host;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.Closeable;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file that the agent unpacks, in a folder of its own. It is made with java.io alone: the JDK's
 * temporary files and channels read system properties that the program may not have set yet.
 */
public final class TemporaryFile implements Closeable {
  private static final String PREFIX = "gpuagent-unpacked-";
  private static final long LEFT_OVER_MS = 60_000;

  private static volatile @Nullable File chosenFolder;

  public final File file;

  /** Fills the file. */
  public interface Content {
    void writeTo(File file) throws IOException;
  }

  private TemporaryFile(File file) {
    this.file = file;
  }

  /** Takes the option {@code tmpdir}. */
  public static void useFolder(@Nullable File folder) {
    chosenFolder = folder;
  }

  /** In the first folder that has room for it and, if it is code, allows execution. */
  public static TemporaryFile create(String name, boolean isCode, Content content)
      throws IOException {
    IOException first = null;
    for (File folder : folders()) {
      try {
        return new TemporaryFile(new File(ownFolderIn(folder), name)).fill(isCode, content);
      } catch (IOException e) {
        first = first != null ? first : new IOException(reason(folder, e), e);
      }
    }
    throw requireNonNull(first);
  }

  /** Unpacks native code from the jar; null if that has no such resource. */
  static @Nullable TemporaryFile unpack(String resource, String name) throws IOException {
    try (InputStream in = TemporaryFile.class.getResourceAsStream(resource)) {
      if (in == null) {
        return null;
      }
      byte[] code = in.readAllBytes();
      return create(
          name,
          true,
          file -> {
            try (OutputStream out = new FileOutputStream(file)) {
              out.write(code);
            }
          });
    }
  }

  /** Windows keeps a file that is in use, for a later JVM to clear away. */
  @Override
  public void close() {
    file.delete();
    folder().delete();
  }

  public File folder() {
    return requireNonNull(file.getParentFile());
  }

  private TemporaryFile fill(boolean isCode, Content content) throws IOException {
    boolean filled = false;
    try {
      if (!file.createNewFile()) {
        throw new IOException("someone else writes there");
      }
      content.writeTo(file);
      if (isCode && !(file.setExecutable(true) && file.canExecute())) {
        throw new IOException("it does not allow execution");
      }
      filled = true;
      return this;
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    } finally {
      if (!filled) {
        close();
      }
    }
  }

  private static List<File> folders() {
    File chosen = chosenFolder;
    if (chosen != null) {
      chosen.mkdirs();
      return List.of(chosen);
    }
    List<File> folders = new ArrayList<>();
    folders.add(new File(System.getProperty("java.io.tmpdir")));
    // A user without a passwd entry has the home "?".
    for (String usual : List.of("/tmp", "/var/tmp", "/dev/shm", System.getProperty("user.home"))) {
      if (new File(usual).isAbsolute()) {
        folders.add(new File(usual));
      }
    }
    return folders;
  }

  private static File ownFolderIn(File folder) throws IOException {
    if (OwnLibrary.SYSTEM.startsWith("win32")) {
      clearLeftOvers(folder);
    }
    File own = new File(folder.getCanonicalFile(), PREFIX.concat(Long.toString(System.nanoTime())));
    if (!own.mkdir()) {
      throw new IOException("it cannot be written");
    }
    // Whatever the umask, nobody else gets in from now on.
    own.setExecutable(false, false);
    own.setExecutable(true);
    return own;
  }

  private static void clearLeftOvers(File folder) {
    for (File left : entriesOf(folder)) {
      if (left.getName().startsWith(PREFIX)
          && System.currentTimeMillis() - left.lastModified() > LEFT_OVER_MS) {
        for (File file : entriesOf(left)) {
          file.delete();
        }
        left.delete();
      }
    }
  }

  private static File[] entriesOf(File folder) {
    return requireNonNullElse(folder.listFiles(), new File[0]);
  }

  private static String reason(File folder, IOException cause) {
    return folder
        + " will not do, as "
        + cause.getMessage()
        + " (give another folder with the option tmpdir=)";
  }
}
