package dev.gpuagent.it.service;

import dev.gpuagent.it.harness.Running;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * What the exporters may hold of a process.
 *
 * @param descriptors sockets and selectors
 * @param threads the agent's, and those of the JDK's HTTP server and client
 */
record Holdings(long descriptors, long threads) {
  static Holdings of(Running program) {
    return new Holdings(
        entries(program, "fd")
            .filter(link -> target(link).matches("(socket|anon_inode):.*"))
            .count(),
        entries(program, "task")
            .filter(task -> name(task).matches("(?is)(gpuagent-|http|jdkhttp).*"))
            .count());
  }

  private static Stream<Path> entries(Running program, String folder) {
    return Arrays.stream(new File("/proc/" + program.pid(), folder).listFiles()).map(File::toPath);
  }

  private static String target(Path link) {
    try {
      return Files.readSymbolicLink(link).toString();
    } catch (IOException closed) {
      return "";
    }
  }

  private static String name(Path task) {
    try {
      return Files.readString(task.resolve("comm"));
    } catch (IOException ended) {
      return "";
    }
  }
}
