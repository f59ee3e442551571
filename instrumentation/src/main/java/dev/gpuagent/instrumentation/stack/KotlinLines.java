package dev.gpuagent.instrumentation.stack;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Kotlin numbers the lines of an inline function past the end of the file that calls it. The
 * class's source map (JSR 45) gives the real ones: the stratum Kotlin those of the function, and
 * KotlinDebug the caller's.
 */
final class KotlinLines {
  private static final Pattern LINES =
      Pattern.compile("(\\d{1,9})(?:#(\\d+))?(?:,(\\d{1,9}))?:(\\d{1,9})(?:,(\\d{1,9}))?");

  private static final ClassValue<String> MAPS =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
          return sourceMapOf(type);
        }
      };

  /** Else the JIT compiler would have it loaded later, on a thread that may be short of stack. */
  @SuppressWarnings("UnusedVariable")
  private static final Class<?> LOADED = Inlined.class;

  private KotlinLines() {}

  /**
   * A line of an inline function, and the line that called it. That is 0 if the map does not tell.
   */
  record Inlined(String className, String file, int line, int callerLine) {
    Class<?> typeSeenBy(Class<?> caller) {
      try {
        return Class.forName(className, false, caller.getClassLoader());
      } catch (ClassNotFoundException | LinkageError e) {
        return caller;
      }
    }
  }

  /** Null for a line that is what it says. */
  static @Nullable Inlined find(Class<?> type, @Nullable String file, int line) {
    if (file == null || !(file.endsWith(".kt") || file.endsWith(".kts"))) {
      return null;
    }
    String map = MAPS.get(type);
    Inlined inner = lookUp(map, "Kotlin", line);
    if (inner == null || (inner.line == line && inner.file.equals(file))) {
      return null;
    }
    Inlined outer = lookUp(map, "KotlinDebug", line);
    return new Inlined(inner.className, inner.file, inner.line, outer == null ? 0 : outer.line);
  }

  private static @Nullable Inlined lookUp(String map, String stratum, int line) {
    int start = map.indexOf("*S " + stratum + "\n");
    List<String> rows =
        start < 0
            ? List.of()
            : map.substring(start)
                .lines()
                .skip(1)
                .takeWhile(row -> !row.startsWith("*S "))
                .toList();
    String fileId = "1";
    for (String row : rows) {
      Matcher lines = LINES.matcher(row);
      if (lines.matches()) {
        fileId = requireNonNullElse(lines.group(2), fileId);
        int step = Math.max(1, Integer.parseInt(requireNonNullElse(lines.group(5), "1")));
        int offset = Math.floorDiv(line - Integer.parseInt(lines.group(4)), step);
        if (offset >= 0 && offset < Integer.parseInt(requireNonNullElse(lines.group(3), "1"))) {
          return inFile(rows, fileId, Integer.parseInt(lines.group(1)) + offset);
        }
      }
    }
    return null;
  }

  /** Kotlin gives the class where the format has a path. */
  private static @Nullable Inlined inFile(List<String> rows, String id, int line) {
    String lead = "+ " + id + " ";
    for (int i = 0; i + 1 < rows.size(); i++) {
      if (rows.get(i).startsWith(lead)) {
        return new Inlined(
            rows.get(i + 1).replace('/', '.'), rows.get(i).substring(lead.length()), line, 0);
      }
    }
    return null;
  }

  private static String sourceMapOf(Class<?> type) {
    StringBuilder map = new StringBuilder();
    try (InputStream in =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      if (in != null) {
        new ClassReader(in)
            .accept(
                new ClassVisitor(Opcodes.ASM9) {
                  @Override
                  public void visitSource(@Nullable String source, @Nullable String debug) {
                    map.append(requireNonNullElse(debug, ""));
                  }
                },
                ClassReader.SKIP_CODE);
      }
      return map.toString();
    } catch (IOException | IllegalArgumentException unreadable) {
      return "";
    }
  }
}
