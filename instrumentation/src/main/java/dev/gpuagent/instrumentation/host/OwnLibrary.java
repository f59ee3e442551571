package dev.gpuagent.instrumentation.host;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.SymbolProvider;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The agent's own C, in one library. A jar that was built without a compiler lacks it. */
public final class OwnLibrary {
  /**
   * JNA's name for this system, and the library's folder in the jar. JNA itself takes long to
   * start.
   */
  static final String SYSTEM = system();

  /** Only there can the library look into the process, for signals and for native interception. */
  public static final boolean ON_LINUX = SYSTEM.startsWith("linux");

  private static final int FIRST_JAVA_THAT_WARNS = 24;

  private static volatile @Nullable String path;
  private static volatile @Nullable NativeLibrary library;

  private OwnLibrary() {}

  /**
   * Loads it for JNI alone, and without the warning of Java 24 and later: a JVM that turns out to
   * have no GPU work must print nothing. It keeps to a refusal. Gives the reason if it cannot.
   */
  public static @Nullable String loadQuietly(Instrumentation instrumentation) {
    try {
      return load(instrumentation) == null ? whyMissing() : null;
    } catch (IOException | LinkageError | IllegalCallerException | SecurityException e) {
      return NativeLibraries.reason(e);
    }
  }

  /** Null if the jar has none for this system. Both JNA and JNI can call it. */
  public static @Nullable NativeLibrary get() {
    try {
      String loaded = library == null ? load(null) : null;
      if (loaded != null) {
        library = NativeLibraries.open(loaded);
      }
      return library;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The library, with the addresses of its functions as the provider gives them. */
  public static NativeLibrary with(SymbolProvider provider) {
    requireNonNull(get());
    return NativeLibraries.open(
        requireNonNull(path), Map.of(Library.OPTION_SYMBOL_PROVIDER, provider));
  }

  public static boolean exists() {
    return get() != null;
  }

  public static String whyMissing() {
    return "this jar has no C library for " + SYSTEM + " (build it with clang and lld installed)";
  }

  /** Gives the name under which it is loaded. */
  private static synchronized @Nullable String load(@Nullable Instrumentation toBeQuiet)
      throws IOException {
    String name = System.mapLibraryName("gpuagent");
    try (TemporaryFile unpacked =
        path != null ? null : TemporaryFile.unpack(String.join("/", "", SYSTEM, name), name)) {
      if (unpacked == null) {
        return path;
      }
      if (toBeQuiet != null && wouldOnlyWarn(toBeQuiet)) {
        Method load = ClassLoader.class.getDeclaredMethod("loadLibrary", Class.class, File.class);
        load.setAccessible(true);
        load.invoke(null, OwnLibrary.class, unpacked.file);
      } else {
        System.load(unpacked.file.getPath());
      }
      path = unpacked.file.getPath();
      return path;
    } catch (ReflectiveOperationException e) {
      throw new IOException(NativeLibraries.reason(requireNonNullElse(e.getCause(), e)), e);
    }
  }

  private static boolean wouldOnlyWarn(Instrumentation instrumentation)
      throws ReflectiveOperationException {
    if (Runtime.version().feature() < FIRST_JAVA_THAT_WARNS) {
      return false;
    }
    Set<Module> own = Set.of(OwnLibrary.class.getModule());
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of("jdk.internal.module", own),
        Map.of("java.lang", own),
        Set.of(),
        Map.of());
    Class<?> modules = Class.forName("jdk.internal.module.ModuleBootstrap");
    return String.valueOf(modules.getMethod("illegalNativeAccess").invoke(null)).equals("WARN");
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
