package dev.gpuagent.backends.sensors;

import dev.gpuagent.backends.sensors.SensorException.Kind;
import dev.gpuagent.instrumentation.host.SystemFiles;
import dev.gpuagent.model.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Reads the files of sysfs, each of which holds one line. */
final class Attributes {
  private Attributes() {}

  static String text(Path file) throws SensorException {
    try {
      return SystemFiles.read(file.toFile()).lines().findFirst().orElse("").strip();
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  static long number(Path file) throws SensorException {
    try {
      return Long.parseLong(text(file));
    } catch (NumberFormatException e) {
      throw new SensorException(Kind.PASSING, file + " holds no number");
    }
  }

  /** The entries of a folder whose names match, in their order. */
  static List<Path> list(Path folder, String pattern) throws SensorException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> String.valueOf(entry.getFileName()).matches(pattern))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw unreadable(folder, e);
    }
  }

  private static SensorException unreadable(Path file, IOException cause) {
    boolean exists = Files.exists(file);
    return exists && !Files.isReadable(file)
        ? new SensorException(Kind.FORBIDDEN, file + " may not be read by this user")
        : new SensorException(
            exists ? Kind.PASSING : Kind.LASTING, file + " cannot be read: " + Text.reason(cause));
  }
}
