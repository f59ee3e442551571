package dev.gpuagent.instrumentation.host;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.gpuagent.recorder.OwnThreads;
import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Opens the libraries that the agent calls. They stay loaded for the life of the JVM. */
public final class NativeLibraries {
  private static final List<NativeLibrary> OPEN = new CopyOnWriteArrayList<>();

  /** RTLD_LAZY without JNA's RTLD_GLOBAL, which would change how the program's libraries link. */
  private static final int PRIVATE = 1;

  /** LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, as Windows would else try the working folder. */
  private static final int NOT_IN_WORKING_FOLDER = 0x1000;

  private static final String JNA_NAME = "gpuagent-jna";

  private static boolean started;

  private NativeLibraries() {}

  /** Precedes any use of JNA. Gives the reason why no native code at all can be called, or null. */
  public static synchronized @Nullable String start() {
    try {
      if (!started) {
        startJna();
        started = true;
      }
      return Native.POINTER_SIZE == Long.BYTES ? null : "the JVM is not a 64-bit one";
    } catch (IOException | LinkageError | IllegalCallerException e) {
      return reason(e);
    }
  }

  /**
   * The jar's copy reads its settings under the prefix "gpuagent.", so that neither it nor the
   * program's copy steers the other.
   */
  private static void startJna() throws IOException {
    // Otherwise JNA runs ldconfig to make a search path, which the system's loader has already.
    System.setProperty("gpuagent.jna.platform.library.path", "");
    String resource = "/com/sun/jna/" + Platform.RESOURCE_PREFIX + "/" + jnaFile("jnidispatch");
    try (TemporaryFile unpacked = TemporaryFile.unpack(resource, jnaFile(JNA_NAME))) {
      if (unpacked == null) {
        throw new IOException("this jar has none for " + Platform.RESOURCE_PREFIX);
      }
      System.setProperty("gpuagent.jna.boot.library.path", unpacked.folder().getPath());
      System.setProperty("gpuagent.jna.boot.library.name", JNA_NAME);
      System.setProperty("gpuagent.jna.nounpack", "true");
      // JNA would keep the reason for a failure to itself, and could not be tried again.
      System.load(unpacked.file.getPath());
      Native.getDefaultStringEncoding();
    }
  }

  private static String jnaFile(String name) {
    return System.mapLibraryName(name).replace(".dylib", ".jnilib");
  }

  /** Opens the first of these names or paths that loads, or throws the first one's error. */
  public static NativeLibrary open(String... names) {
    UnsatisfiedLinkError first = null;
    for (String name : names) {
      try {
        return open(name, Map.of());
      } catch (UnsatisfiedLinkError e) {
        first = requireNonNullElse(first, e);
      }
    }
    throw requireNonNull(first);
  }

  static NativeLibrary open(String name, Map<String, ?> more) {
    Map<String, Object> options = new HashMap<>(more);
    if (!Platform.isWindows()) {
      options.put(Library.OPTION_OPEN_FLAGS, PRIVATE);
    } else if (!new File(name).isAbsolute()) {
      options.put(Library.OPTION_OPEN_FLAGS, NOT_IN_WORKING_FOLDER);
    }
    NativeLibrary library = OwnThreads.detached(() -> NativeLibrary.getInstance(name, options));
    if (!OPEN.contains(library)) {
      OPEN.add(library);
    }
    return library;
  }

  public static NativeLibrary libc() {
    return open(Platform.isWindows() ? "msvcrt" : Platform.C_LIBRARY_NAME);
  }

  /** Calls one of the system's functions, as the program would find it, that gives an int. */
  static int system(String function, @Nullable Object... arguments) {
    return systemLibrary().getFunction(function).invokeInt(arguments);
  }

  static NativeLibrary systemLibrary() {
    return Platform.isWindows() ? open("kernel32") : NativeLibrary.getProcess();
  }

  public static long address(NativeLibrary library, String function) {
    return Pointer.nativeValue(library.getFunction(function));
  }

  /** A function that only some versions of a library have. */
  public static com.sun.jna.@Nullable Function optional(NativeLibrary library, String name) {
    try {
      return library.getFunction(name);
    } catch (UnsatisfiedLinkError e) {
      return null;
    }
  }

  /** The C string at an address. */
  public static String text(long address) {
    return new Pointer(address).getString(0, "UTF-8");
  }

  /** The cause of a failed load in one line: JNA lists every place that it tried. */
  public static String reason(Throwable failure) {
    Throwable cause =
        failure instanceof ExceptionInInitializerError
            ? requireNonNullElse(failure.getCause(), failure)
            : failure;
    String reason = String.valueOf(cause.getMessage()).lines().limit(2).collect(joining(" "));
    if (cause instanceof IllegalCallerException) {
      return reason + " (start Java with --enable-native-access=ALL-UNNAMED)";
    }
    return reason.contains("failed to map segment")
        ? reason + " (give a folder that allows execution with the option tmpdir=)"
        : reason;
  }
}
