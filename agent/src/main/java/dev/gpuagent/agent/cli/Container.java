package dev.gpuagent.agent.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.gpuagent.model.Text;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The /tmp of a JVM that has files of its own, through which the jar goes in and the trace comes
 * out. It is held open, so it outlasts the process, and no link in it is followed: what is in there
 * is not to be trusted.
 */
final class Container implements Closeable {
  private static final Pattern STAGED = Pattern.compile("/tmp/(gpuagent-out-[0-9a-z]+)/[^/]+");

  private final SecureDirectoryStream<Path> tmp;

  private Container(SecureDirectoryStream<Path> tmp) {
    this.tmp = tmp;
  }

  /** Null if the process sees both the jar and this command's folder. */
  static @Nullable Container of(long pid, Path jar) throws IOException {
    LinuxProcess process = new LinuxProcess(pid);
    if (!LinuxProcess.isLinux()
        || !process.hasOwnMounts()
        || (process.sees(jar) && process.sees(Path.of("").toAbsolutePath()))) {
      return null;
    }
    Path root = process.pathAsSeenBy(Path.of("/"));
    try (DirectoryStream<Path> all = Files.newDirectoryStream(root)) {
      return new Container(
          ((SecureDirectoryStream<Path>) all).newDirectoryStream(Path.of("tmp"), NOFOLLOW_LINKS));
    } catch (IOException e) {
      throw cannotSee(pid, e);
    }
  }

  static IOException cannotSee(long pid, IOException cause) {
    String problem =
        "process " + pid + " cannot see this jar and folder, and its /tmp cannot be written";
    return new IOException(
        problem + " (" + Text.reason(cause) + "): run this command in its container", cause);
  }

  /** The folder in which the JVM is to write a recording. */
  static String folderFor(String token) {
    return "/tmp/gpuagent-out-" + token;
  }

  static boolean isStaged(String trace) {
    return STAGED.matcher(trace).matches();
  }

  /** Copies the jar in, and gives its path there. */
  Path lend(Path jar, String token) throws IOException {
    Path name = Path.of("gpuagent-" + token + ".jar");
    try (ByteChannel out = tmp.newByteChannel(name, Set.of(CREATE_NEW, WRITE))) {
      Files.copy(jar, Channels.newOutputStream(out));
    }
    tmp.getFileAttributeView(name, PosixFileAttributeView.class, NOFOLLOW_LINKS)
        .setPermissions(PosixFilePermissions.fromString("r--r--r--"));
    return Path.of("/tmp").resolve(name);
  }

  void takeBack(Path lent) throws IOException {
    tmp.deleteFile(lent.getFileName());
  }

  /** Moves the files of a staged recording into the folder. It replaces nothing but traces. */
  void bringBack(String trace, Path folder) throws IOException {
    Path staged = requireNonNull(Path.of(trace).getParent()).getFileName();

    Files.createDirectories(folder);
    try (SecureDirectoryStream<Path> files = tmp.newDirectoryStream(staged, NOFOLLOW_LINKS)) {
      for (Path file : files) {
        Path name = file.getFileName();
        if (name.toString().endsWith(".tmp")) {
          // A fold that a kill cut short. The other files lack nothing.
          files.deleteFile(name);
          continue;
        }
        Path target = folder.resolve(name);
        PosixFileAttributeView view =
            files.getFileAttributeView(name, PosixFileAttributeView.class, NOFOLLOW_LINKS);
        if (!view.readAttributes().isRegularFile()
            || !name.toString().endsWith(".pftrace")
            || (Files.exists(target) && TraceSet.headerOf(target) == null)) {
          String place = "the trace stays in the container's " + file.getParent();
          throw new IOException(place + ", as " + target + " is not a trace");
        }
        try (ByteChannel in = files.newByteChannel(name, Set.of(READ, NOFOLLOW_LINKS))) {
          Files.copy(Channels.newInputStream(in), target, StandardCopyOption.REPLACE_EXISTING);
        }
        files.deleteFile(name);
      }
    }
    tmp.deleteDirectory(staged);
  }

  @Override
  public void close() throws IOException {
    tmp.close();
  }
}
