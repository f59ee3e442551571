package dev.gpuagent.agent.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The forms of a report, and the file name endings that choose them. */
enum Format {
  TEXT,
  JSON(".json"),
  CSV(".csv"),
  HTML(".html", ".htm"),
  COLLAPSED(".collapsed", ".folded"),
  PPROF(".pprof", ".pb.gz");

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> endings;

  Format(String... endings) {
    this.endings = List.of(endings);
  }

  static Format of(@Nullable Format chosen, @Nullable Path output) {
    if (chosen != null) {
      return chosen;
    }
    String name = String.valueOf(output).toLowerCase(Locale.ROOT);
    for (Format format : values()) {
      if (format.endings.stream().anyMatch(name::endsWith)) {
        return format;
      }
    }
    return TEXT;
  }
}
