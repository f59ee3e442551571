package dev.gpuagent.agent;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.backends.KnownClasses;
import dev.gpuagent.instrumentation.NativeMethods;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.instrumentation.host.SystemFiles;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.OwnThreads;
import java.io.File;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Notices that native interception is needed. Until the program has native code of its own, it only
 * looks at classes. Then C looks at its libraries, and starts the {@link NativeReader} if need be.
 */
final class NativeUseDetector {
  /** It loads its library through the native methods of a binding. */
  private static final String LWJGL_VULKAN = "org/lwjgl/vulkan/VK";

  private final Profiler profiler;
  private final Recording recording;
  private final KnownClasses known;
  private final Options.NativeMode mode;
  private volatile boolean decided;
  private volatile @Nullable String whyOff;
  private volatile boolean listening;
  private volatile boolean usesFfm;
  private volatile @Nullable String framework;
  private @Nullable NativeReader reader;

  NativeUseDetector(Profiler profiler, Recording recording) {
    this.profiler = profiler;
    this.recording = recording;
    known = profiler.known;
    mode = recording.options.nativeMode;
    whyOff =
        mode == Options.NativeMode.OFF
            ? "the option native=off turns it off"
            : OwnLibrary.ON_LINUX ? null : "it needs Linux";
    decided = whyOff != null;
  }

  boolean mayIntercept() {
    return whyOff == null;
  }

  /** Or was until the recording ended. */
  boolean isListening() {
    return listening;
  }

  /** Takes a name with slashes, and the class file unless the class was loaded earlier. */
  void classSeen(String name, boolean programsOwn, byte @Nullable [] file) {
    boolean ofFfm = !programsOwn && isOfFfm(name);
    usesFfm |= ofFfm;
    if (!decided
        && file != null
        && (ofFfm || name.equals(LWJGL_VULKAN) || (programsOwn && bringsNativeCalls(name, file)))) {
      Faults.requireStack();
      OwnThreads.privileged(this::start);
    }
    String named = programsOwn && framework == null ? known.frameworkOf(name) : null;
    if (named != null) {
      framework = named;
      warnIfOff(named);
    }
  }

  /** Looks at the libraries from now on, and has those hooked that are in use already. */
  synchronized boolean start() {
    if (!decided) {
      String problem = OwnLibrary.loadQuietly(profiler.instrumentation);
      whyOff = problem != null ? problem : listen() ? null : "it needs a HotSpot JVM";
      decided = true;
      if (whyOff != null) {
        profiler.console.detail("native interception cannot start: " + whyOff);
        warnIfOff(framework);
        lookAgainAtExit();
      }
    }
    return whyOff == null;
  }

  /** Gives a line for the summary, which is empty unless native interception has seen anything. */
  String close(boolean exiting, long timeoutMs) {
    NativeReader started;
    synchronized (this) {
      decided = true;
      started = reader;
      reader = null;
    }
    if (started == null) {
      warnIfGpuLibraryIsLoaded();
      return "";
    } else if (!exiting) {
      LibraryListener.stop();
    }
    String seen = started.close(exiting, timeoutMs);
    String bindings = String.join(", ", recording.bindings);
    String others = bindings.isEmpty() ? "" : ", and bytecode interception those of " + bindings;
    return seen.isEmpty()
        ? ""
        : "Native interception saw " + seen + others + "." + System.lineSeparator();
  }

  private boolean bringsNativeCalls(String name, byte[] file) {
    for (GpuApi api : known.apis()) {
      if (api.handsOutPointers(name)) {
        return true;
      }
    }
    return NativeMethods.areIn(file) && !known.isOfBinding(name);
  }

  /** Whether it belongs to the JDK's way of calling native code without a native method. */
  private static boolean isOfFfm(String name) {
    return name.endsWith("/foreign/Linker")
        || name.endsWith("/foreign/CLinker")
        || name.endsWith("/foreign/SymbolLookup");
  }

  private boolean listen() {
    recording.signals.guard();
    boolean always = mode == Options.NativeMode.ON;
    NativeReader unstarted = new NativeReader(recording, profiler.console);
    int found =
        LibraryListener.start(
            unstarted.thread,
            always ? known.driverFiles() : known.ownFiles(),
            recording.options.ranges.contains(Options.RangeSource.NVTX));
    if (found < 0) {
      return false;
    }
    reader = unstarted;
    listening = true;
    if (always
        || usesFfm
        || (found & LibraryListener.LIBRARY_THAT_LOOKS_UP) != 0
        || recording.bindings.isEmpty()) {
      int wanted = 0;
      for (GpuApi api : known.apis()) {
        wanted |= api.toHookAtOnce(found);
      }
      LibraryListener.request(wanted);
    }
    return true;
  }

  private void warnIfOff(@Nullable String user) {
    if (user != null && whyOff != null) {
      profiler.console.warn(
          user + "'s GPU work is not recorded, as native interception is off: " + whyOff);
    }
  }

  /** There may be no recording to finish then. */
  private void lookAgainAtExit() {
    try {
      Runtime.getRuntime()
          .addShutdownHook(OwnThreads.create("gpuagent-exit", this::warnIfGpuLibraryIsLoaded));
    } catch (IllegalStateException exiting) {
      warnIfGpuLibraryIsLoaded();
    }
  }

  private void warnIfGpuLibraryIsLoaded() {
    if (whyOff == null
        || framework != null
        || mode == Options.NativeMode.OFF
        || !recording.bindings.isEmpty()) {
      return;
    }
    try {
      String maps = SystemFiles.read(new File("/proc/self/maps"));
      if (known.apis().stream().anyMatch(api -> api.isLoadedIn(maps))) {
        warnIfOff("the program");
      }
    } catch (IOException notLinux) {
      profiler.console.detail("the loaded libraries cannot be listed");
    }
  }
}
