package dev.gpuagent.instrumentation.host;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.SymbolProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The agent's own C, in one library. A jar that was built without a compiler lacks it. */
public final class OwnLibrary {
  private static boolean tried;
  private static @Nullable String path;
  private static @Nullable NativeLibrary library;

  private OwnLibrary() {}

  /** Null if the jar has none for this system. Both JNA and JNI can call it. */
  public static synchronized @Nullable NativeLibrary get() {
    if (!tried) {
      try {
        path = OwnFile.load(file -> System.load(file.getPath()));
        library = path == null ? null : NativeLibraries.open(path);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      tried = true;
    }
    return library;
  }

  /** The library, with the addresses of its functions as the provider gives them. */
  public static synchronized NativeLibrary with(SymbolProvider provider) {
    requireNonNull(get());
    return NativeLibraries.open(
        requireNonNull(path), Map.of(Library.OPTION_SYMBOL_PROVIDER, provider));
  }

  public static boolean exists() {
    return get() != null;
  }

  public static String whyMissing() {
    return "this jar has no C library for "
        + OwnFile.SYSTEM
        + " (build it with clang and lld installed)";
  }
}
