package dev.gpuagent.it.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A process to start. */
public final class Command {
  private final ProcessBuilder builder;

  public Command(Path folder, Object... words) {
    this(folder, Arrays.asList(words));
  }

  public Command(Path folder, List<?> words) {
    builder =
        new ProcessBuilder(words.stream().map(String::valueOf).toList()).directory(folder.toFile());
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    builder.environment().put("LC_ALL", "C.UTF-8");
    // This machine's own sensors must not show in a test.
    builder.environment().put("GPUAGENT_SYSFS", "/no-sysfs");
  }

  /** The jar's command line. */
  public static Command gpuagent(Path folder, Object... arguments) {
    List<Object> words =
        new ArrayList<>(
            List.of(
                Jdk.V17.tool("java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                Project.JAR));
    words.addAll(Arrays.asList(arguments));
    return new Command(folder, words);
  }

  public Command environment(Map<String, String> variables) {
    builder.environment().putAll(variables);
    return this;
  }

  /** Takes back what the constructor has set. */
  Command withUsersEnvironment() {
    builder.environment().clear();
    builder.environment().putAll(System.getenv());
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    return this;
  }

  public Running start() {
    return new Running(builder);
  }

  public Result run() {
    try (Running running = start()) {
      return running.finish();
    }
  }
}
