package dev.gpuagent.trace;

import dev.gpuagent.trace.analysis.Analysis;
import dev.gpuagent.trace.analysis.Profile;
import dev.gpuagent.trace.model.Api;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.Caller;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.DeviceFound;
import dev.gpuagent.trace.model.DeviceQueue;
import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.Frame;
import dev.gpuagent.trace.model.GcPause;
import dev.gpuagent.trace.model.JavaThread;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.OperationKind;
import dev.gpuagent.trace.model.PartSink;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.model.Quantity;
import dev.gpuagent.trace.model.SensorSample;
import dev.gpuagent.trace.model.SiteRules;
import dev.gpuagent.trace.model.Task;
import dev.gpuagent.trace.model.Timing;
import dev.gpuagent.trace.model.UnattributedWork;
import dev.gpuagent.trace.model.Work;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.TraceSet;
import dev.gpuagent.trace.perfetto.TraceWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Acts out a program on a made-up clock, and keeps the events that an agent would record. */
public final class Script {
  public static final long US = 1000;
  public static final long MS = 1_000_000;
  public static final long START_NS = 5000 * MS;
  public static final long WALL_CLOCK_OFFSET_NS = 1_700_000_000_000_000_000L;
  public static final Device GPU =
      new Device(0, "Test GPU", "Acme", "sm_90", new UUID(1, 2), "0000:3b:00.0", Map.of());

  public final List<Event> events = new ArrayList<>();
  public final ProcessInfo process;
  public final Device device;
  private final DeviceQueue queue;
  private Function<Integer, CallPath> paths = Script::path;
  private String range;
  private Task task;
  private long nowNs;
  private long busyUntilNs;

  public Script() {
    this(process("alpha", 100), GPU);
  }

  public Script(ProcessInfo process, Device device) {
    this.process = process;
    this.device = device;
    queue = new DeviceQueue(device, Api.CUDA, "stream 1");
    nowNs = process.startNs();
    events.add(new DeviceFound(device));
  }

  public static ProcessInfo process(String host, int pid) {
    return process(host, pid, START_NS, WALL_CLOCK_OFFSET_NS);
  }

  public static ProcessInfo process(String host, int pid, long startNs, long wallClockOffsetNs) {
    long key = new Random(31L * host.hashCode() + pid).nextLong();
    return new ProcessInfo(
        key, 0, pid, host, "com.acme.App", "1.0", startNs, wallClockOffsetNs, SiteRules.DEFAULT);
  }

  public static CallPath path(int line) {
    return path("com.acme.App.run", line);
  }

  public static CallPath path(String function, int line) {
    return new CallPath(
        List.of(
            new Frame("jcuda.Driver.call", "Driver.java", 7, Frame.Origin.PLATFORM),
            new Frame(function, "App.java", line, Frame.Origin.APPLICATION),
            new Frame("com.acme.App.main", "App.java", 3, Frame.Origin.APPLICATION)));
  }

  public static String site(int line) {
    return "com.acme.App.run(App.java:" + line + ")";
  }

  public long nowNs() {
    return nowNs;
  }

  public Script inMethod(String function) {
    return withPaths(line -> path(function, line));
  }

  public Script withPaths(Function<Integer, CallPath> pathOfLine) {
    paths = pathOfLine;
    return this;
  }

  public Script inRange(String name) {
    range = name;
    return this;
  }

  public Script inStage(String application, int stage) {
    task = new Task(application, stage, 0);
    return this;
  }

  public Script repeat(int times, BiConsumer<Script, Integer> body) {
    IntStream.range(0, times).forEach(i -> body.accept(this, i));
    return this;
  }

  public Script add(Event event) {
    events.add(event);
    return this;
  }

  public Script sample(Quantity quantity, double value) {
    return add(new SensorSample(device, nowNs, quantity, value));
  }

  public Script javaCode(long nanoseconds) {
    nowNs += nanoseconds;
    return this;
  }

  public Script collectGarbage(long nanoseconds) {
    return add(new GcPause("G1", nowNs, nowNs + nanoseconds)).javaCode(nanoseconds);
  }

  /** The call takes 5 us, and the kernel starts when both it and the queue are done. */
  public Script launch(int line, String kernel, long durationNs) {
    Operation operation = enqueue(Work.of(OperationKind.KERNEL, kernel, 0), durationNs, List.of());
    return call(line, "launch", CallKind.LAUNCH, 5 * US, List.of(), List.of(operation));
  }

  public Script copy(int line, long bytes, long durationNs, String hostMemory, boolean blocking) {
    Operation operation =
        enqueue(
            Work.of(OperationKind.COPY, "host to device", bytes),
            durationNs,
            List.of(Attribute.of(Attribute.SOURCE_MEMORY, hostMemory)));
    return call(
        line,
        "copy",
        CallKind.COPY,
        blocking ? busyUntilNs - nowNs + US : 5 * US,
        blocking ? List.of(Attribute.BLOCKING) : List.of(),
        List.of(operation));
  }

  public Script unattributed(String kernel, long durationNs) {
    return add(
        new UnattributedWork(
            enqueue(Work.of(OperationKind.KERNEL, kernel, 0), durationNs, List.of())));
  }

  public Script sync(int line) {
    return call(line, CallKind.WAIT, Math.max(0, busyUntilNs - nowNs) + US);
  }

  public Script call(int line, CallKind kind, long durationNs, Attribute... attributes) {
    String name = kind.name().toLowerCase(Locale.ROOT);
    return call(line, name, kind, durationNs, List.of(attributes), List.of());
  }

  public Profile profile() {
    return profileOf(this);
  }

  /** Analyses the scripts one after the other, with no file in between. */
  public static Profile profileOf(Script... scripts) {
    Analysis analysis = new Analysis(SiteRules.DEFAULT);
    for (Script script : scripts) {
      PartSink part = analysis.begin(script.process);
      script.events.forEach(part::accept);
      part.end(true);
    }
    return analysis.result();
  }

  public static Profile read(Path... files) throws IOException {
    Analysis analysis = new Analysis(SiteRules.DEFAULT);
    new TraceSet(List.of(files)).read(analysis::begin, share -> {});
    return analysis.result();
  }

  public Path write(Path file) throws IOException {
    return write(file, process, events, 50);
  }

  public static Path write(Path file, ProcessInfo process, List<Event> events, int eventsPerChunk)
      throws IOException {
    try (ChunkWriter chunks = new ChunkWriter(Files.newOutputStream(file))) {
      TraceWriter writer = new TraceWriter(chunks, process, 0);
      for (int i = 0; i < events.size(); i++) {
        if (i % eventsPerChunk == 0) {
          chunks.flush();
        }
        writer.write(events.get(i));
      }
      writer.end(List.of(), true);
    }
    return file;
  }

  private Operation enqueue(Work work, long durationNs, List<Attribute> attributes) {
    long startNs = Math.max(nowNs + 5 * US, busyUntilNs);
    busyUntilNs = startNs + durationNs;
    return new Operation(queue, work, startNs, durationNs, Timing.DEVICE, attributes);
  }

  private Script call(
      int line,
      String name,
      CallKind kind,
      long durationNs,
      List<Attribute> attributes,
      List<Operation> operations) {
    Caller caller = new Caller(new JavaThread(1, "main"), paths.apply(line), range, task);
    add(
        new Call(
            caller, name, kind, nowNs, nowNs + durationNs, null, attributes, operations, false));
    return javaCode(durationNs);
  }
}
