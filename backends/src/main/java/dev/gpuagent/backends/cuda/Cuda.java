package dev.gpuagent.backends.cuda;

import com.sun.jna.Function;
import com.sun.jna.Pointer;
import dev.gpuagent.backends.GpuApi;
import dev.gpuagent.instrumentation.calls.Backend;
import dev.gpuagent.instrumentation.calls.GpuCall;
import dev.gpuagent.instrumentation.calls.Input;
import dev.gpuagent.instrumentation.calls.Invocation;
import dev.gpuagent.instrumentation.calls.Uploads;
import dev.gpuagent.instrumentation.host.NativeLibraries;
import dev.gpuagent.instrumentation.natives.LibraryListener;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryKind;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The CUDA back end of one recording, as the program's threads use it. */
final class Cuda implements Backend {
  /** As Perfetto spells it, too. */
  static final String NAME = "CUDA";

  /** The request of cuda_api.c. */
  static final int DRIVER = 4;

  /** The driver is asked for the names of further ones at each launch. */
  private static final int MAX_FUNCTIONS = 50_000;

  /** The ordinal of the calling thread's device, or else 0. A hook adds it to its message. */
  private static final Input ORDINAL =
      new Input(0, Input.FROM_HOOK.key, 0, 0) {
        @Override
        protected long read(Invocation call, int word) {
          return Math.max(0, Driver.currentDevice());
        }
      };

  final CudaMemory memory;
  final Cudf cudf;
  final Captures captures = new Captures();
  final Functions functions = new Functions();

  private final GpuApi.Context context;
  private final Recorder recorder;
  private final Log log;
  private final CuptiChoice choice;
  private final Map<Long, String> functionNames = new ConcurrentHashMap<>();
  private final Map<Long, Boolean> perThreadForms = new ConcurrentHashMap<>();
  private final Demangler demangler;
  private List<Device> devices = List.of();
  private volatile @Nullable Timer timer;
  private volatile boolean driverless;
  private boolean closed;
  private @Nullable CuptiBuffers started;

  /** For the thread of native interception alone. */
  private @Nullable Callbacks callbacks;

  private boolean hookFailed;

  Cuda(GpuApi.Context context, CuptiChoice choice) {
    this.context = context;
    this.choice = choice;
    recorder = context.recorder();
    log = context.log();
    demangler = new Demangler(recorder.budget);
    cudf = new Cudf(log);
    memory = new CudaMemory(recorder.memory);
  }

  static Cuda of(GpuCall call) {
    return call.session().part(Cuda.class);
  }

  @Override
  public String name() {
    return NAME;
  }

  /** CUPTI reports a call's work all the same, as unattributed. */
  @Override
  public boolean losesWorkOfMissedCalls() {
    return needsSubmissions();
  }

  @Override
  public void hook(int wanted, Backend.Publisher hooks) {
    // Once CUDA events time a binding's calls, CUPTI cannot take their place.
    if ((wanted & DRIVER) == 0 || callbacks != null || (hookFailed && timer != null)) {
      return;
    }
    String problem = listen(hooks);
    if (problem != null) {
      if (!hookFailed) {
        log.warn("native interception cannot see CUDA calls: " + problem);
      }
      hookFailed = true;
    } else if (hookFailed) {
      log.warn(
          "native interception sees CUDA calls from now on, as the program has loaded a CUPTI");
      if (Driver.hasPrimaryContext()) {
        recorder.losses.add(
            Loss.Kind.FAULT, "any CUDA work from before the program loaded CUPTI is missing", 1);
      }
    } else {
      log.detail("native interception sees CUDA");
    }
  }

  /**
   * Gets ready to time work, if it is not.
   *
   * @param mayInitialize false before a call that must go on failing if the program forgot cuInit
   */
  public void prepare(boolean mayInitialize) {
    if (timer == null && !driverless) {
      LibraryListener.unheld(() -> start(mayInitialize));
    }
  }

  /**
   * Has CUPTI call the hooks. It leaves cuInit to the program, which may not have chosen its
   * devices yet. Gives the reason if it cannot.
   */
  private synchronized @Nullable String listen(Backend.Publisher hooks) {
    try {
      Driver.link();
      if (!choice.wanted()) {
        return "it needs CUPTI, which the option cupti=off turns off";
      } else if (Driver.version() == 0) {
        return "there is no working CUDA driver";
      }
      CuptiProcess cupti = startCupti().cupti;
      cupti.enableRecords();
      callbacks = new Callbacks(cupti);
      callbacks.enable(hooks);
      prepare(false);
      return null;
    } catch (CuptiUnavailable | UnsatisfiedLinkError e) {
      stopListening();
      return NativeLibraries.reason(e);
    }
  }

  @Override
  public void unhook(boolean exiting) {
    if (!exiting && callbacks != null) {
      stopListening();
    }
  }

  private synchronized void stopListening() {
    if (callbacks != null) {
      callbacks.disable();
      callbacks = null;
    }
    if (started != null && timer == null) {
      started.cupti.disable();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (started != null) {
      started.cupti.unsubscribe();
    }
  }

  /** Posts a call that native interception has seen. */
  public void post(FlatRecord call, long correlation) {
    Timer current = timer;
    if (current == null) {
      recorder.post(call);
    } else {
      current.post(call, correlation);
    }
  }

  /** That of the thread which made an allocation. Null if there is no working driver. */
  @Nullable Device useDeviceOf(GpuCall call) {
    return timer == null ? null : use((int) call.read(ORDINAL));
  }

  void lackedMemory(GpuCall call, MemoryKind kind, long askedBytes) {
    Device device = useDeviceOf(call);
    if (device != null) {
      context.failures().add(call, device, kind, askedBytes);
    }
  }

  public boolean needsSubmissions() {
    Timer current = timer;
    return current != null && current.needsSubmissions();
  }

  /** Directly precedes the native call. Nothing may block until the call has ended. */
  public Ending begin(FlatRecord call, @Nullable Submission submission) {
    Timer current = timer;

    return current == null ? recorder::post : current.begin(call, submission);
  }

  /**
   * A binding may call the form of a function in which stream 0 is the thread's own, as LWJGL can.
   */
  public Submission asMeantBy(long function, String name, Submission submission) {
    boolean perThread =
        function != 0
            && submission.stream() == 0
            && perThreadForms.computeIfAbsent(
                function,
                unused ->
                    Stream.of("_ptsz", "_ptds", "_v2_ptsz", "_v2_ptds")
                        .map(suffix -> NativeLibraries.optional(Driver.link(), name + suffix))
                        .anyMatch(form -> form != null && Pointer.nativeValue(form) == function));
    return perThread ? submission.on(Submission.PER_THREAD_STREAM) : submission;
  }

  /** That of the calling thread's device, which is 0 until it chooses one. */
  public int currentOrdinal() {
    return timer == null ? 0 : Math.max(0, Driver.currentDevice());
  }

  /** 0 if it is not known, as for the next. */
  public long primaryContext(int ordinal) {
    return needsSubmissions() ? Driver.primaryContext(ordinal) : 0;
  }

  public long contextOfGreen(long green) {
    Function query =
        needsSubmissions() ? NativeLibraries.optional(Driver.link(), "cuCtxFromGreenCtx") : null;
    long[] handle = new long[1];
    return query != null && query.invokeInt(new Object[] {handle, green}) == Driver.SUCCESS
        ? handle[0]
        : 0;
  }

  /** Precedes a release. What it gives must follow that. */
  public @Nullable Runnable primaryContextMayEnd(int ordinal) {
    Timer current = timer;
    return current == null ? null : current.primaryContextMayEnd(ordinal);
  }

  /** Precedes the end of a context. */
  public void contextEnding(long handle) {
    Timer current = timer;
    if (current != null) {
      current.contextEnding(handle);
    }
  }

  /** Has the sensor of the calling thread's device read from now on, ahead of its first work. */
  public @Nullable Device useCurrentDevice() {
    return use(timer == null ? -1 : Driver.currentDevice());
  }

  @Nullable Device use(int ordinal) {
    if (ordinal < 0 || ordinal >= devices.size()) {
      return null;
    }
    context.devices().use(devices.get(ordinal));
    return devices.get(ordinal);
  }

  /** Follows a call that may have ended a context. */
  void contextEnded(long timeNs) {
    Timer current = timer;
    if (current != null) {
      current.contextEnded(timeNs);
    }
  }

  public String errorName(int status) {
    return driverless ? "error " + status : Driver.errorName(status);
  }

  public void nameFunction(long function, String name) {
    if (functionNames.size() < MAX_FUNCTIONS || functionNames.containsKey(function)) {
      functionNames.put(function, demangler.demangle(name));
    }
  }

  /** Drivers before 12.3 cannot name a function that was looked up before the recording. */
  public String functionName(long function) {
    String known = functionNames.get(function);
    if (known != null) {
      return known;
    }
    Function query = NativeLibraries.optional(Driver.link(), "cuFuncGetName");
    long[] address = new long[1];
    boolean named =
        function != 0
            && query != null
            && query.invokeInt(new Object[] {address, function}) == Driver.SUCCESS
            && address[0] != 0;
    String name = named ? NativeLibraries.text(address[0]) : "kernel";
    nameFunction(function, name);
    return demangler.demangle(name);
  }

  private synchronized void start(boolean mayInitialize) {

    if (timer != null || driverless || closed) {
      return;
    }
    Uploads.start();
    String problem;
    try {
      Driver.link();
      int status = mayInitialize ? Driver.cuInit(0) : Driver.cuDeviceGetCount(new int[1]);
      if (status == Driver.NOT_INITIALIZED && !mayInitialize) {
        return;
      }
      problem = status == Driver.SUCCESS ? null : "cuInit failed with " + Driver.errorName(status);
    } catch (UnsatisfiedLinkError e) {
      problem = NativeLibraries.reason(e);
    }
    if (problem != null) {
      driverless = true;
      log.warn("no CUDA work will be timed, as there is no working CUDA driver: " + problem);
      return;
    }
    chooseTimer();
    if (devices.size() == 1) {
      context.devices().use(devices.get(0));
    }
    useCurrentDevice();
  }

  private void chooseTimer() {
    try {
      if (choice.wanted()) {
        CuptiBuffers buffers = startCupti();
        CuptiProcess cupti = buffers.cupti;
        register(cupti);
        CuptiTimer chosen =
            new CuptiTimer(
                buffers,
                buffers.startNs,
                buffers.requestedBefore,
                devices,
                recorder,
                captures,
                new MemoryChanges(memory, recorder.symbols.devices(), Driver::isGone),
                new CuptiTimer.Listener(context.devices()::use, this::useEvents, log));
        cupti.enable();
        log.detail("timing CUDA with " + cupti.path + ", API version " + cupti.version);
        context.timeWith(chosen);
        timer = chosen;
      } else {
        useEvents(null);
      }
    } catch (CuptiUnavailable e) {
      useEvents(e.getMessage());
    }
  }

  private CuptiBuffers startCupti() throws CuptiUnavailable {
    CuptiProcess cupti = CuptiProcess.start(choice.path());
    started = started != null ? started : new CuptiBuffers(cupti, recorder.budget);
    return started;
  }

  private void useEvents(@Nullable String reason) {
    if (reason != null) {
      log.warn("timing with CUDA events instead of CUPTI: " + reason);
    }
    register(null);
    EventTimer chosen = new EventTimer(devices, recorder, context.devices()::use);
    context.timeWith(chosen);
    timer = chosen;
  }

  private void register(@Nullable CuptiProcess cupti) {
    if (devices.isEmpty()) {
      devices = CudaDevices.describe(cupti).stream().map(context::register).toList();
    }
  }
}
