package dev.gpuagent.agent.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a standard stream is connected to. The JDK cannot tell this of one stream alone, so Linux is
 * asked.
 */
final class Streams {
  private Streams() {}

  static boolean isTerminal(int descriptor) {
    String target = targetOf(descriptor);
    return target == null
        ? consoleIsTerminal()
        : target.startsWith("/dev/pts/") || target.startsWith("/dev/tty");
  }

  /** True where it cannot be told. */
  static boolean isPipe(int descriptor) {
    String target = targetOf(descriptor);
    return target == null || target.startsWith("pipe:") || target.startsWith("socket:");
  }

  /** Java 22 to 24 have a console on a pipe too, and a method to tell the two apart. */
  private static boolean consoleIsTerminal() {
    Optional<Object> console = Optional.ofNullable(System.console());
    try {
      return console.isPresent()
          && (boolean) java.io.Console.class.getMethod("isTerminal").invoke(console.get());
    } catch (ReflectiveOperationException olderJava) {
      return true;
    }
  }

  private static @Nullable String targetOf(int descriptor) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor)).toString();
    } catch (IOException | UnsupportedOperationException e) {
      return null;
    }
  }
}
