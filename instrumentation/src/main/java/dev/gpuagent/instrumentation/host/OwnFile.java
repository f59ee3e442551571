package dev.gpuagent.instrumentation.host;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Unpacks and loads the agent's C library. It does without JNA, which takes long to start. */
public final class OwnFile {
  /** JNA's name for this system, which is also the library's folder in the jar. */
  static final String SYSTEM = system();

  private static @Nullable String loaded;

  /** A way to make the JVM load a library for the agent's classes. */
  public interface Loader {
    void load(File library) throws IOException;
  }

  private OwnFile() {}

  /** The name under which it is loaded, or null if the jar has none for this system. */
  public static synchronized @Nullable String load(Loader loader) throws IOException {
    if (loaded == null) {
      try (TemporaryFile unpacked = unpack(resource(), fileName())) {
        if (unpacked != null) {
          loader.load(unpacked.file);
          loaded = unpacked.file.getPath();
        }
      }
    }
    return loaded;
  }

  /** Null if the jar has no such resource. */
  static @Nullable TemporaryFile unpack(String resource, String name) throws IOException {
    byte[] code;
    try (InputStream in = OwnFile.class.getResourceAsStream(resource)) {
      if (in == null) {
        return null;
      }
      code = in.readAllBytes();
    }
    return TemporaryFile.create(
        name,
        true,
        file -> {
          try (OutputStream out = new FileOutputStream(file)) {
            out.write(code);
          }
        });
  }

  private static String resource() {
    return String.join("/", "", SYSTEM, fileName());
  }

  private static String fileName() {
    return System.mapLibraryName("gpuagent");
  }

  private static String system() {
    String name = System.getProperty("os.name", "").toLowerCase(Locale.ROOT);
    String processor = System.getProperty("os.arch", "");
    return String.join(
        "-",
        name.startsWith("windows") ? "win32" : name.startsWith("mac") ? "darwin" : name,
        processor.equals("amd64") || processor.equals("x86_64") ? "x86-64" : processor);
  }
}
