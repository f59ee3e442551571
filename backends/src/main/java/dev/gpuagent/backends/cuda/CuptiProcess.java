package dev.gpuagent.backends.cuda;

import static java.util.Objects.requireNonNullElse;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.host.SharedName;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * CUPTI as the whole process has it. It is never finalized, which is safe only inside a call of the
 * program's, and crashes some versions when they start again. A recording subscribes, turns the
 * records on, and undoes both.
 */
final class CuptiProcess {
  static final String OTHER_CLIENT =
      "another tool, such as Nsight, a debugger or a framework's profiler, is using it";

  /** As many as cuda_calls.c has room for. */
  private static final int CALLBACK_IDS = 1024;

  private static final int ANOTHER_SUBSCRIBER = 39;
  private static final int PER_THREAD_BUFFERS = 9;
  private static final int FIRST_WITH_PER_THREAD_BUFFERS = 21;

  /** Twice as many of the smallest records as fill a buffer. */
  private static final int MAX_PINGS = CuptiBuffers.BUFFER_BYTES / 20;

  /** This version can crash in a flush, and deadlock when kernel records are turned off. */
  private static final int VERSION_13_0_GA = 130000;

  private static final List<Integer> NEEDED_KINDS =
      List.of(
          Layout.Kind.DRIVER,
          Layout.Kind.RUNTIME,
          Layout.Kind.EXTERNAL,
          Layout.Kind.KERNEL,
          Layout.Kind.MEMCPY,
          Layout.Kind.PEER_MEMCPY,
          Layout.Kind.MEMSET);

  private static final List<Integer> WANTED_KINDS =
      List.of(Layout.Kind.MEMORY, Layout.Kind.SYNCHRONIZATION);

  /** Calls that launch nothing, and that libraries and polling loops make by the million. */
  private static final Pattern NOISY =
      Pattern.compile(
          "(__)?cu(da)?((Push|Pop)CallConfiguration|GetKernel|Ctx(Get|SetCurrent|Push|Pop)|(Event|Stream)Query|GetDevice|GetLastError|PeekAtLastError"
              + "|GetProcAddress|DeviceGet|PointerGet|StreamIsCapturing|StreamGet|Occupancy).*");

  private static @Nullable CuptiProcess started;
  private static final Set<String> OWN = new HashSet<>();

  final String path;
  final int version;
  private final NativeLibrary library;
  private final NativeLibrary shim;
  private volatile long subscriber;
  private boolean answersPings;
  private volatile boolean takenOver;

  private CuptiProcess(NativeLibrary library, boolean foreign) throws CuptiUnavailable {
    this.library = library;
    Cupti.link(library);
    path = library.getFile() != null ? library.getFile().getPath() : library.getName();
    shim = CuptiBuffers.link(library);
    int[] found = new int[1];
    check(Cupti.cuptiGetVersion(found));
    version = found[0];
    if (version == VERSION_13_0_GA) {
      throw new CuptiUnavailable(
          path + " is CUPTI 13.0 before Update 1, which can hang or crash the program");
    }
    if (foreign && hasClient()) {
      throw new CuptiUnavailable(OTHER_CLIENT, true);
    }
    subscribe(true);
  }

  private void subscribe(boolean registers) throws CuptiUnavailable {
    long[] handle = new long[1];
    check(Cupti.cuptiSubscribe(handle, NativeLibraries.address(shim, "gpuagent_subscriber"), 0));
    subscriber = handle[0];
    try {
      if (registers) {
        register();
      }
    } catch (CuptiUnavailable e) {
      unsubscribe();
      throw e;
    }
  }

  private void register() throws CuptiUnavailable {
    if (version >= FIRST_WITH_PER_THREAD_BUFFERS) {
      // A JVM has many threads, and an idle one would sit on its records.
      Cupti.cuptiActivitySetAttribute(PER_THREAD_BUFFERS, new long[] {1}, new byte[] {0});
    }
    check(
        Cupti.cuptiActivityRegisterCallbacks(
            NativeLibraries.address(shim, "gpuagent_request"),
            NativeLibraries.address(shim, "gpuagent_complete")));
  }

  /** Lets another tool have CUPTI. */
  synchronized void unsubscribe() {
    if (subscriber != 0) {
      Cupti.cuptiUnsubscribe(subscriber);
      subscriber = 0;
    }
  }

  /** Whether the buffers still come here, only a ping can tell. */
  private synchronized void resume() throws CuptiUnavailable {
    if (takenOver) {
      throw new CuptiUnavailable(OTHER_CLIENT, true);
    } else if (subscriber == 0) {
      // A tool that has come and gone may have finalized CUPTI.
      subscribe(!hasClient());
    }
  }

  /** A flush fails until someone has registered for buffers. Not every client subscribes. */
  private static boolean hasClient() {
    return Cupti.cuptiActivityFlushAll(Cupti.FLUSH_COMPLETE) == Cupti.SUCCESS;
  }

  /** Call it only with a working driver: some versions crash without one. */
  static synchronized CuptiProcess start(@Nullable File given) throws CuptiUnavailable {
    if (started == null) {
      started = startFirstThatWorks(given);
    }
    started.resume();
    return started;
  }

  /**
   * Whether another client has registered for CUPTI's buffers in our place, of which CUPTI tells no
   * one. It makes harmless calls until their records need a buffer of ours.
   */
  boolean isTakenOver() {
    takenOver = takenOver || (answersPings && !ping());
    return takenOver;
  }

  private static boolean ping() {
    long before = CuptiBuffers.requestedSoFar();
    for (int i = 0; i < MAX_PINGS && CuptiBuffers.requestedSoFar() == before; i++) {
      Driver.cuInit(0);
    }
    return CuptiBuffers.requestedSoFar() != before;
  }

  /** Turns the records on, and makes sure that they come here. It initialises the driver. */
  void enable() throws CuptiUnavailable {
    enableRecords();
    if (isTakenOver()) {
      throw new CuptiUnavailable(OTHER_CLIENT, true);
    }
    answersPings = answersPings || ping();
  }

  void enableRecords() throws CuptiUnavailable {
    try {
      for (int kind : NEEDED_KINDS) {
        check(Cupti.cuptiActivityEnable(kind));
      }
    } catch (CuptiUnavailable e) {
      disable();
      throw e;
    }
    WANTED_KINDS.forEach(Cupti::cuptiActivityEnable);
    Function dump = NativeLibraries.optional(library, "cuptiActivityEnableAndDump");
    if (dump != null) {
      dump.invokeInt(new Object[] {Layout.Kind.DEVICE});
    }
    silence("cuptiActivityEnableDriverApi", 1);
    silence("cuptiActivityEnableRuntimeApi", 2);
    Function pollingRecords =
        NativeLibraries.optional(library, "cuptiActivityEnableAllSyncRecords");
    if (pollingRecords != null) {
      pollingRecords.invokeInt(new Object[] {(byte) 0});
    }
  }

  long subscriber() {
    return subscriber;
  }

  long address(String function) {
    return NativeLibraries.address(library, function);
  }

  /** By their ids. */
  Map<Integer, String> callbackNames(int domain) {
    Map<Integer, String> names = new TreeMap<>();
    Function naming = NativeLibraries.optional(library, "cuptiGetCallbackName");
    long[] name = new long[1];
    for (int id = 1; naming != null && id < CALLBACK_IDS; id++) {
      if (naming.invokeInt(new Object[] {domain, id, name}) == Cupti.SUCCESS && name[0] != 0) {
        names.put(id, NativeLibraries.text(name[0]));
      }
    }
    return names;
  }

  void disable() {
    Stream.of(NEEDED_KINDS, WANTED_KINDS, List.of(Layout.Kind.DEVICE))
        .flatMap(List::stream)
        .forEach(Cupti::cuptiActivityDisable);
  }

  @Nullable String virtualization(int device) {
    Function query = NativeLibraries.optional(library, "cuptiDeviceVirtualizationMode");
    int[] mode = {-1};
    if (query == null || query.invokeInt(new Object[] {device, mode}) != Cupti.SUCCESS) {
      return null;
    }
    return switch (mode[0]) {
      case 0 -> "none";
      case 1 -> "pass-through";
      case 2 -> "vGPU";
      default -> null;
    };
  }

  private void silence(String switchName, int domain) {
    Function enable = NativeLibraries.optional(library, switchName);
    callbackNames(domain)
        .forEach(
            (id, name) -> {
              if (enable != null && NOISY.matcher(name).matches()) {
                enable.invokeInt(new Object[] {id, (byte) 0});
              }
            });
  }

  /** If none does, it gives the reason of the first. */
  private static CuptiProcess startFirstThatWorks(@Nullable File given) throws CuptiUnavailable {
    CuptiSearch search = new CuptiSearch(System.getenv(), Driver.version());
    // A process can have only one CUPTI at work, so one that the program has loaded is the only
    // choice.
    List<String> foreign =
        CuptiSearch.loaded().stream().filter(path -> !OWN.contains(path)).limit(1).toList();
    CuptiUnavailable first = null;
    for (String path :
        !foreign.isEmpty()
            ? foreign
            : given != null ? search.at(given.toPath()) : search.anywhere()) {
      try {
        NativeLibrary library = NativeLibraries.open(path);
        if (foreign.isEmpty()
            && Platform.isLinux()
            && OWN.add(Path.of(path).toRealPath().toString())) {
          SharedName.withdraw(path);
        }
        return new CuptiProcess(library, !foreign.isEmpty());
      } catch (UnsatisfiedLinkError | IOException e) {
        first = requireNonNullElse(first, new CuptiUnavailable(NativeLibraries.reason(e)));
      } catch (CuptiUnavailable e) {
        first = requireNonNullElse(first, e);
        if (e.isTaken) {
          throw e;
        }
      }
    }
    throw requireNonNullElse(
        first,
        new CuptiUnavailable(
            "libcupti was not found (set CUDA_HOME, or give the option cupti=PATH)"));
  }

  void check(int result) throws CuptiUnavailable {
    if (result == Cupti.SUCCESS) {
      return;
    }
    String reason =
        switch (result) {
          case 15 -> path + " does not suit this driver or GPU";
          case 33, 40 -> "this vGPU does not allow profiling";
          case 35 -> "this user is not allowed to profile";
          case ANOTHER_SUBSCRIBER -> OTHER_CLIENT;
          case 41 -> "confidential computing does not allow profiling";
          case 42, 43, 45 -> path + " does not support this device";
          default -> path + " failed to start";
        };
    long[] text = new long[1];
    boolean named = Cupti.cuptiGetResultString(result, text) == Cupti.SUCCESS && text[0] != 0;
    throw new CuptiUnavailable(
        reason + " (error " + result + (named ? ", " + NativeLibraries.text(text[0]) : "") + ")",
        result == ANOTHER_SUBSCRIBER);
  }
}
