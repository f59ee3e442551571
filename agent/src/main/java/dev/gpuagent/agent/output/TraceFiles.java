package dev.gpuagent.agent.output;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.gpuagent.agent.options.BadOption;
import dev.gpuagent.agent.options.Options;
import dev.gpuagent.instrumentation.host.FileClaim;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.trace.perfetto.TraceSet;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Names and opens the files of one recording. It overwrites nothing but an old trace. */
final class TraceFiles {

  /** So many are tried for one file, and remembered of earlier recordings. */
  private static final int NAMES = 10_000;

  /** The first files of this JVM's recordings. A later attach must not destroy one. */
  private static final Set<Path> USED = ConcurrentHashMap.newKeySet();

  private final boolean relative;
  private final int pid;

  /** The one name that may be a link, a device or a pipe; null if the user gave none. */
  private final @Nullable Path given;

  private Path first;
  private volatile Path current;

  /** Opens a file at a name, or gives null if that is taken. */
  private interface Opener<T> {
    @Nullable T open(Path path) throws IOException;
  }

  TraceFiles(Options options, ProcessInfo process) {
    relative = !Path.of(options.file).isAbsolute();
    pid = process.pid();
    Path named = Path.of(expand(options.file, process)).toAbsolutePath().normalize();
    // An attach puts its folder before the default name.
    boolean byDefault = Path.of(options.file).endsWith(Options.DEFAULT_FILE);
    boolean folder =
        options.file.endsWith(File.separator) || (!byDefault && Files.isDirectory(named));
    first = folder ? named.resolve(expand(Options.DEFAULT_FILE, process)) : named;
    given = folder || byDefault ? null : first;
    current = first;
  }

  /** The file that is being written, or that could not be. */
  Path current() {
    return current;
  }

  OutputStream open(int part) throws IOException {
    if (relative && BadOption.isFolderUnreadable()) {
      throw new IOException("its folder cannot be named" + BadOption.localeHint());
    }
    Path wanted = part == 0 ? first : withSuffix(first, "." + part);
    current = wanted;
    Files.createDirectories(realFolderOf(wanted));
    if (wanted.equals(given) && Files.exists(wanted) && !Files.isRegularFile(wanted)) {
      return new FileOutputStream(wanted.toFile());
    }
    OutputStream out =
        atFreeName(
            wanted,
            path -> {
              current = path;
              return part == 0 ? replaceRecording(path) : ClaimedFile.chosen(path);
            });
    if (part == 0) {
      first = current;
      if (USED.size() < NAMES) {
        USED.add(first);
      }
    }
    return out;
  }

  /** Where the bytes of the current file are. */
  Path target() throws IOException {
    return current.equals(given) && Files.isRegularFile(current) ? current.toRealPath() : current;
  }

  /** Gives a closed file new content, so that any reader and any crash finds the old or the new. */
  void replace(Path file, byte[] content) throws IOException {
    atFreeName(
        temporaryFor(file),
        temporary -> {
          ClaimedFile out = ClaimedFile.chosen(temporary);
          if (out == null) {
            return null;
          }
          try {
            try (out) {
              out.write(content);
              out.getFD().sync();
            }
            return Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
          } finally {
            Files.deleteIfExists(temporary);
          }
        });
  }

  private <T> T atFreeName(Path wanted, Opener<T> opener) throws IOException {
    for (int tried = 0; tried < NAMES; tried++) {
      T opened =
          opener.open(
              tried == 0
                  ? wanted
                  : withSuffix(wanted, "-" + pid + (tried == 1 ? "" : "-" + tried)));
      if (opened != null) {
        return opened;
      }
    }
    throw new IOException("it is in use");
  }

  private static Path temporaryFor(Path file) {
    return file.resolveSibling(file.getFileName() + ".tmp");
  }

  /** The later files of the recording that began with this one. */
  private static List<Path> laterPartsOf(Path file) throws IOException {
    String[] halves = String.valueOf(withSuffix(file, "%part%").getFileName()).split("%part%", 2);
    Pattern name =
        Pattern.compile(Pattern.quote(halves[0]) + "\\.([1-9]\\d{0,8})" + Pattern.quote(halves[1]));
    List<Path> parts = new ArrayList<>();
    for (String sibling :
        requireNonNullElse(requireNonNull(file.getParent()).toFile().list(), new String[0])) {
      Matcher number = name.matcher(sibling);
      Path part = file.resolveSibling(sibling);
      if (number.matches() && Files.isRegularFile(part, LinkOption.NOFOLLOW_LINKS)) {
        ProcessInfo header = TraceSet.headerOf(part);
        int wanted = Integer.parseInt(number.group(1));
        if (header != null && header.mergeShiftNs() == null && header.part() == wanted) {
          parts.add(part);
        }
      }
    }
    return parts;
  }

  /** A recording's first file takes the place of all of an older one's. Null if those must stay. */
  private @Nullable OutputStream replaceRecording(Path path) throws IOException {
    List<Path> older = laterPartsOf(path);
    if (USED.contains(path) && (Files.exists(path) || !older.isEmpty())) {
      return null;
    }
    for (Path part : older) {
      try (FileClaim claim = FileClaim.of(part)) {
        if (claim == null || !(path.equals(given) || claim.isOwn())) {
          return null;
        }
      }
    }
    OutputStream out = path.equals(given) ? ClaimedFile.given(path) : ClaimedFile.chosen(path);
    if (out != null) {
      for (Path part : older) {
        Files.deleteIfExists(part);
      }
      deleteIfLeftByAKill(temporaryFor(path));
    }
    return out;
  }

  private static void deleteIfLeftByAKill(Path temporary) throws IOException {
    ClaimedFile left =
        Files.exists(temporary, LinkOption.NOFOLLOW_LINKS) ? ClaimedFile.chosen(temporary) : null;
    if (left != null) {
      left.close();
      Files.deleteIfExists(temporary);
    }
  }

  /** Some JDKs refuse to "create" a link to a folder. */
  private static Path realFolderOf(Path file) throws IOException {
    Path folder = requireNonNull(file.getParent());
    return Files.isDirectory(folder) ? folder.toRealPath() : folder;
  }

  private static Path withSuffix(Path file, String suffix) {
    String name = String.valueOf(file.getFileName());
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    return file.resolveSibling(name.substring(0, dot) + suffix + name.substring(dot));
  }

  private static String expand(String pattern, ProcessInfo process) {
    Function<String, String> value =
        code ->
            switch (code) {
              case "%p" -> Integer.toString(process.pid());
              case "%h" -> process.host();
              // The time zone is left alone: asking for it would fix it before the program sets it.
              case "%t" ->
                  DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT)
                      .withZone(ZoneOffset.UTC)
                      .format(Instant.ofEpochSecond(0, process.wallClockStartNs()));
              default -> "%";
            };
    Matcher codes = Pattern.compile("%[pht%]").matcher(pattern);
    return codes.replaceAll(code -> Matcher.quoteReplacement(value.apply(code.group())));
  }
}
