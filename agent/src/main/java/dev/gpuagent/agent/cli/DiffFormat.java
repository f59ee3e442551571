package dev.gpuagent.agent.cli;

import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The forms of a comparison. */
enum DiffFormat {
  TEXT,
  JSON,
  CSV,
  MARKDOWN;

  /** Null if the file is named for a form that only a report has. */
  static @Nullable DiffFormat of(@Nullable Path output) {
    String name = String.valueOf(output).toLowerCase(Locale.ROOT);
    return switch (Format.of(null, output)) {
      case TEXT -> name.endsWith(".md") || name.endsWith(".markdown") ? MARKDOWN : TEXT;
      case JSON -> JSON;
      case CSV -> CSV;
      default -> null;
    };
  }
}
