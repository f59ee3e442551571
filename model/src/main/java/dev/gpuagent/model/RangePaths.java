package dev.gpuagent.model;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The names of nested ranges as one text, outermost first and joined by "/". */
public final class RangePaths {
  /** The division slash stands for a "/" within a name. */
  private static final char SLASH_IN_NAME = '\u2215';

  /** Ends the name of a range that only prepares for a measurement. */
  public static final String WARM_UP = " (warm-up)";

  /** Stands for the name of a request, which may change until that ends. No text has this one. */
  public static final String UNNAMED = "\uFFFF";

  private RangePaths() {}

  public static String named(String path, String request) {
    return path.replace(UNNAMED, of(null, request));
  }

  /** The names of a path after those with which another begins too; null if none are left. */
  public static @Nullable String beyond(@Nullable String path, @Nullable String other) {
    for (String shared = other; path != null && shared != null; shared = outer(shared)) {
      if ((path + "/").startsWith(shared + "/")) {
        return path.equals(shared) ? null : path.substring(shared.length() + 1);
      }
    }
    return path;
  }

  public static String of(@Nullable String outer, String name) {
    return join(outer, name.replace('/', SLASH_IN_NAME));
  }

  public static @Nullable String outer(String path) {
    int slash = path.lastIndexOf('/');
    return slash > 0 ? path.substring(0, slash) : null;
  }

  /** The path and those of the ranges around it, outermost first. */
  public static List<String> around(@Nullable String path) {
    List<String> paths = new ArrayList<>();
    for (String each = path; each != null; each = outer(each)) {
      paths.add(0, each);
    }
    return paths;
  }

  /** The path's own name, without those around it. */
  public static String last(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Takes names that are spelled as in a path. */
  public static String join(@Nullable String outer, String last) {
    return outer == null ? last : outer + "/" + last;
  }

  /** With each name as the program gave it. */
  public static String shown(String path) {
    return path.replace(SLASH_IN_NAME, '/');
  }
}
