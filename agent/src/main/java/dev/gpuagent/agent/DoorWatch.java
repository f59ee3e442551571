package dev.gpuagent.agent;

import dev.gpuagent.agent.options.Options;
import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.instrumentation.NativeMethods;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.OwnFile;
import dev.gpuagent.instrumentation.host.OwnLibrary;
import dev.gpuagent.instrumentation.host.SystemFiles;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.recorder.Faults;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.OwnThreads;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a recording's native door opens. Until the program has native code of its own, it
 * only looks at classes. Then C watches its libraries, and starts the {@link DoorThread} if need
 * be.
 */
final class DoorWatch {
  private final Recording recording;
  private final Instrumentation instrumentation;
  private final Options options;
  private final Log log;
  private volatile boolean decided;
  private volatile @Nullable String whyShut;
  private volatile boolean usesFfm;
  private volatile @Nullable String framework;
  private @Nullable DoorThread thread;

  DoorWatch(Recording recording, Instrumentation instrumentation, Options options, Log log) {
    this.recording = recording;
    this.instrumentation = instrumentation;
    this.options = options;
    this.log = log;
    whyShut =
        options.nativeDoor == Options.NativeMode.OFF
            ? "the option native=off turns it off"
            : System.getProperty("os.name", "").equals("Linux") ? null : "it needs Linux";
    decided = whyShut != null;
  }

  boolean mayOpen() {
    return whyShut == null;
  }

  /** Takes a name with slashes, and the class file unless the class was loaded earlier. */
  void classSeen(String name, boolean programsOwn, byte @Nullable [] file) {
    boolean ofFfm =
        !programsOwn
            && (name.endsWith("/foreign/Linker")
                || name.endsWith("/foreign/CLinker")
                || name.endsWith("/foreign/SymbolLookup"));
    usesFfm |= ofFfm;
    if (!decided
        && file != null
        && (ofFfm
            || (programsOwn && NativeMethods.areIn(file) && !recording.known.isOfBinding(name)))) {
      Faults.requireStack();
      OwnThreads.privileged(this::start);
    }
    String named = programsOwn && framework == null ? recording.known.frameworkOf(name) : null;
    if (named != null) {
      framework = named;
      sayIfShut(named);
    }
  }

  /** Watches the libraries from now on, and opens the door for those that are in use already. */
  synchronized boolean start() {
    if (!decided) {
      whyShut = watch();
      decided = true;
      if (whyShut != null) {
        log.detail("the native door cannot open: " + whyShut);
        sayIfShut(framework);
        lookAgainAtExit();
      }
    }
    return whyShut == null;
  }

  /** Gives what the door has seen, which is empty if nothing. */
  String close(boolean exiting, long timeoutMs) {
    DoorThread started;
    synchronized (this) {
      decided = true;
      started = thread;
      thread = null;
    }
    if (started == null) {
      sayIfGpuLibraryIsLoaded();
      return "";
    }
    if (!exiting) {
      LibraryListener.stop();
    }
    return started.close(exiting, timeoutMs);
  }

  private @Nullable String watch() {
    try {
      if (OwnFile.load(new QuietLoader(instrumentation)) == null) {
        return OwnLibrary.whyMissing();
      }
    } catch (IOException | LinkageError | IllegalCallerException | SecurityException e) {
      return NativeLibraries.reason(e);
    }
    recording.signals.guard();
    boolean always = options.nativeDoor == Options.NativeMode.ON;
    DoorThread unstarted = new DoorThread(recording, log);
    int found =
        LibraryListener.start(
            unstarted.thread, always ? recording.known.driverFiles() : recording.known.ownFiles());
    if (found < 0) {
      return "it needs a HotSpot JVM";
    }
    thread = unstarted;
    if (always
        || usesFfm
        || (found & LibraryListener.LIBRARY_THAT_LOOKS_UP) != 0
        || recording.bindings().isEmpty()) {
      int wanted = 0;
      for (GpuApi api : recording.known.apis()) {
        wanted |= api.toHookAtOnce(found);
      }
      LibraryListener.request(wanted);
    }
    return null;
  }

  private void sayIfShut(@Nullable String user) {
    if (user != null && whyShut != null) {
      log.warn(user + "'s GPU work is not recorded, as the native door is shut: " + whyShut);
    }
  }

  /** There may be no recording to finish then. */
  private void lookAgainAtExit() {
    try {
      Runtime.getRuntime()
          .addShutdownHook(OwnThreads.create("gpuagent-exit", this::sayIfGpuLibraryIsLoaded));
    } catch (IllegalStateException exiting) {
      sayIfGpuLibraryIsLoaded();
    }
  }

  private void sayIfGpuLibraryIsLoaded() {
    if (whyShut == null
        || framework != null
        || options.nativeDoor == Options.NativeMode.OFF
        || !recording.bindings().isEmpty()) {
      return;
    }
    try {
      String maps = SystemFiles.read(new File("/proc/self/maps"));
      if (recording.known.apis().stream()
          .flatMap(api -> api.libraries().stream().limit(1))
          .anyMatch(file -> maps.contains("/" + file))) {
        sayIfShut("the program");
      }
    } catch (IOException notLinux) {
      log.detail("the loaded libraries cannot be listed");
    }
  }
}
