package dev.gpuagent.trace.perfetto;

import dev.gpuagent.trace.model.Api;
import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.Caller;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.DeviceFound;
import dev.gpuagent.trace.model.DeviceQueue;
import dev.gpuagent.trace.model.Dim3;
import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.GcPause;
import dev.gpuagent.trace.model.JavaThread;
import dev.gpuagent.trace.model.Loss;
import dev.gpuagent.trace.model.MemoryLevel;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.PartSink;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.model.Quantity;
import dev.gpuagent.trace.model.RangeSpan;
import dev.gpuagent.trace.model.SensorInfo;
import dev.gpuagent.trace.model.SensorSample;
import dev.gpuagent.trace.model.SiteRules;
import dev.gpuagent.trace.model.Task;
import dev.gpuagent.trace.model.Timing;
import dev.gpuagent.trace.model.UnattributedWork;
import dev.gpuagent.trace.model.Work;
import dev.gpuagent.trace.perfetto.InternReader.Specification;
import dev.gpuagent.trace.perfetto.Proto.Annotation;
import dev.gpuagent.trace.perfetto.Proto.Packet;
import dev.gpuagent.trace.perfetto.Proto.Stage;
import dev.gpuagent.trace.perfetto.Proto.Track;
import dev.gpuagent.trace.perfetto.Proto.TrackEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the packets of one sequence back into the events that {@link TraceWriter} was given. */
final class SequenceReader {
  private static final Map<String, CallKind> CALL_KINDS = Names.index(CallKind.class);
  private static final Map<String, Timing> TIMINGS = Names.index(Timing.class);
  private static final Map<String, Loss.Kind> LOSS_KINDS = Names.index(Loss.Kind.class);
  private static final Map<String, Quantity> QUANTITIES =
      Arrays.stream(Quantity.values())
          .collect(Collectors.toMap(Quantity::label, Function.identity()));

  private final Path file;
  private final Function<ProcessInfo, PartSink> sinks;
  private final InternReader interned = new InternReader();
  private List<Device> devices = List.of();
  private List<Operation> operations = new ArrayList<>();
  private long operationsEventId;
  private @Nullable LongFunction<Event> openSlice;
  private @Nullable PartSink sink;
  private boolean ended;
  private boolean complete;
  private long wallClockOffsetNs;
  private long latestNs;

  private record CounterTrack(int device, String label) {}

  SequenceReader(Path file, Function<ProcessInfo, PartSink> sinks) {
    this.file = file;
    this.sinks = sinks;
  }

  void read(MessageIn packet) throws IOException {
    if ((packet.number(Packet.SEQUENCE_FLAGS) & Packet.STATE_CLEARED) != 0) {
      interned.clear();
    }
    MessageIn payload = packet.message(Packet.INTERNED_DATA);
    if (payload != null) {
      interned.read(payload);
    }
    long timeNs = packet.number(Packet.TIMESTAMP);
    latestNs = Math.max(latestNs, timeNs);
    if ((payload = packet.message(Packet.TRACK_EVENT)) != null) {
      trackEvent(timeNs, payload);
    } else if ((payload = packet.message(Packet.RENDER_STAGE)) != null) {
      operation(timeNs, payload);
    } else if ((payload = packet.message(Packet.TRACK_DESCRIPTOR)) != null) {
      track(payload);
    } else if ((payload = packet.message(Packet.GPU_INFO)) != null) {
      releaseUnclaimed();
      int known = devices.size();
      devices =
          Stream.concat(devices.stream(), GpuInfo.decode(payload).stream().skip(known)).toList();
      for (Device device : devices.subList(known, devices.size())) {
        emit(new DeviceFound(device));
      }
    }
  }

  /** Operations that no call has claimed by the end of their chunk have none. */
  void releaseUnclaimed() throws IOException {
    for (Operation operation : takeOperations()) {
      emit(new UnattributedWork(operation));
    }
  }

  boolean hasHeader() {
    return sink != null;
  }

  boolean hasEnded() {
    return ended;
  }

  boolean isComplete() {
    return complete;
  }

  long latestWallClockNs() {
    return latestNs + wallClockOffsetNs;
  }

  void end(boolean complete) {
    if (sink != null && !ended) {
      ended = true;
      this.complete = complete;
      sink.end(complete);
    }
  }

  private void track(MessageIn track) throws IOException {
    MessageIn thread = track.message(Track.THREAD);
    Matcher counter = Names.COUNTER_TRACK.matcher(track.textOrEmpty(Track.NAME));
    long uuid = track.number(Track.UUID);
    if (thread != null) {
      interned.put(
          uuid, new JavaThread(thread.number(Track.TID), thread.textOrEmpty(Track.THREAD_NAME)));
    } else if (counter.matches()) {
      interned.put(uuid, new CounterTrack(Integer.parseInt(counter.group(1)), counter.group(2)));
    }
  }

  private void operation(long timeNs, MessageIn stage) throws IOException {
    if (stage.number(Stage.EVENT_ID) != operationsEventId) {
      releaseUnclaimed();
      operationsEventId = stage.number(Stage.EVENT_ID);
    }
    MessageIn launch = stage.message(Stage.LAUNCH);
    if (launch == null || stage.number(Stage.DURATION) < 0) {
      throw new IOException("an operation is malformed");
    }
    if (operations.size() > 64 * Call.MAX_OPERATIONS) {
      throw new IOException("a call has too many operations");
    }
    Attributes args =
        new Attributes(
            launch.messages(Stage.LAUNCH_ARGS), interned, Stage.ARG_INT, Stage.ARG_STRING);
    Specification what = interned.get(stage.number(Stage.STAGE), Specification.class);
    DeviceQueue queue =
        new DeviceQueue(
            device(stage.number(Stage.GPU_ID)),
            interned.get(stage.number(Stage.CONTEXT), Api.class),
            interned.get(stage.number(Stage.QUEUE), Specification.class).name());
    Work work =
        new Work(
            what.kind(),
            what.name(),
            args.takeNumber(Attribute.BYTES),
            dimensions(launch.message(Stage.LAUNCH_GRID)),
            dimensions(launch.message(Stage.LAUNCH_BLOCK)));
    Timing timing = TIMINGS.getOrDefault(args.takeTextOrEmpty(Names.TIMING), Timing.DEVICE);
    operations.add(
        new Operation(queue, work, timeNs, stage.number(Stage.DURATION), timing, args.rest()));
  }

  private static @Nullable Dim3 dimensions(@Nullable MessageIn size) {
    return size == null
        ? null
        : new Dim3(size.number(Stage.X), size.number(Stage.Y), size.number(Stage.Z));
  }

  private void trackEvent(long timeNs, MessageIn event) throws IOException {
    MessageIn correlation = event.message(TrackEvent.GPU_CORRELATION);
    if (correlation == null
        || correlation.number(TrackEvent.SUBMITTED_EVENT) != operationsEventId) {
      releaseUnclaimed();
    }
    long type = event.number(TrackEvent.TYPE);
    if (type == TrackEvent.END) {
      if (openSlice != null) {
        emit(openSlice.apply(timeNs));
      }
      openSlice = null;
    } else if (type == TrackEvent.COUNTER) {
      counter(timeNs, event);
    } else {
      named(timeNs, event);
    }
  }

  private void counter(long timeNs, MessageIn event) throws IOException {
    CounterTrack track = interned.get(event.number(TrackEvent.TRACK), CounterTrack.class);
    double value = event.real(TrackEvent.COUNTER_VALUE);
    Quantity quantity = QUANTITIES.get(track.label);
    if (quantity != null) {
      emit(new SensorSample(device(track.device), timeNs, quantity, value));
    } else if (track.label.equals(Names.ALLOCATED_MEMORY)) {
      emit(new MemoryLevel(device(track.device), timeNs, (long) value));
    }
  }

  private void named(long timeNs, MessageIn event) throws IOException {
    String category = interned.text(event.number(TrackEvent.CATEGORY));
    String name = interned.text(event.number(TrackEvent.NAME));
    Attributes notes =
        new Attributes(
            event.messages(TrackEvent.ANNOTATIONS), interned, Annotation.INT, Annotation.STRING);
    CallKind kind = CALL_KINDS.get(category);
    if (kind != null) {
      call(timeNs, event, name, kind, notes);
      return;
    }
    switch (category) {
      case Names.HEADER -> header(timeNs, notes);
      case Names.END -> end(notes.takeNumber(Names.COMPLETE) != 0);
      case Names.GC -> openSlice = endNs -> new GcPause(name, timeNs, endNs);
      case Names.RANGE -> {
        JavaThread thread = interned.get(event.number(TrackEvent.TRACK), JavaThread.class);
        openSlice = endNs -> new RangeSpan(thread, name, timeNs, endNs);
      }
      case Names.LOSS ->
          emit(
              new Loss(
                  timeNs,
                  LOSS_KINDS.getOrDefault(name, Loss.Kind.DROPPED),
                  notes.takeTextOrEmpty(Names.REASON),
                  notes.takeNumber(Names.COUNT)));
      case Names.SENSOR ->
          emit(
              new SensorInfo(
                  device(notes.takeNumber(Names.GPU)),
                  timeNs,
                  notes.takeNumber(Names.INSTANT_WINDOW),
                  notes.takeNumber(Names.AVERAGE_WINDOW),
                  notes.takeText(Names.REASON)));
      default -> {
        // Energy totals are worked out again from the readings, which a cut file has too.
      }
    }
  }

  private void call(long startNs, MessageIn event, String name, CallKind kind, Attributes notes)
      throws IOException {
    notes.takeText(Names.CALL_SITE);
    notes.takeNumber(Names.GPU_NS);
    String application = notes.takeText(Names.SPARK_APPLICATION);
    Caller caller =
        new Caller(
            interned.get(event.number(TrackEvent.TRACK), JavaThread.class),
            event.has(TrackEvent.CALLSTACK)
                ? interned.get(event.number(TrackEvent.CALLSTACK), CallPath.class)
                : CallPath.NONE,
            notes.takeText(Names.RANGE),
            application == null
                ? null
                : new Task(
                    application,
                    (int) notes.takeNumber(Names.SPARK_STAGE),
                    notes.takeNumber(Names.SPARK_TASK)));
    String error = notes.takeText(Names.ERROR);
    List<Operation> caused = takeOperations();
    if (event.number(TrackEvent.TYPE) == TrackEvent.INSTANT) {
      emit(new Call(caller, name, kind, startNs, startNs, error, notes.rest(), caused, true));
    } else {
      openSlice =
          endNs -> new Call(caller, name, kind, startNs, endNs, error, notes.rest(), caused, false);
    }
  }

  private void header(long timeNs, Attributes notes) throws IOException {
    long format = notes.takeNumber(Names.FORMAT);
    String version = notes.takeTextOrEmpty(Names.AGENT_VERSION);
    if (format > Names.FORMAT_VERSION) {
      throw new TraceException(
          file, "has trace format " + format + ": read it with gpuagent " + version + " or newer");
    }
    if (sink != null) {
      throw new IOException("a recording starts twice");
    }
    wallClockOffsetNs = notes.takeNumber(Names.WALL_CLOCK_OFFSET);
    sink =
        sinks.apply(
            new ProcessInfo(
                notes.takeNumber(Names.KEY),
                (int) notes.takeNumber(Names.PART),
                (int) notes.takeNumber(Names.PID),
                notes.takeTextOrEmpty(Names.HOST),
                notes.takeTextOrEmpty(Names.PROCESS),
                version,
                timeNs,
                wallClockOffsetNs,
                new SiteRules(
                    prefixes(notes.takeTextOrEmpty(Names.APP)),
                    prefixes(notes.takeTextOrEmpty(Names.SKIP))),
                notes.takeOptionalNumber(Names.MERGE_SHIFT)));
  }

  private static List<String> prefixes(String joined) {
    return joined.isEmpty() ? List.of() : List.of(joined.split(",", -1));
  }

  private List<Operation> takeOperations() {
    if (operations.isEmpty()) {
      return List.of();
    }
    List<Operation> taken = operations;
    operations = new ArrayList<>(1);
    return taken;
  }

  private Device device(long id) throws IOException {
    if (id < 0 || id >= devices.size()) {
      throw new IOException("GPU " + id + " is used but not described");
    }
    return devices.get((int) id);
  }

  private void emit(Event event) throws IOException {
    if (sink == null || ended) {
      throw new IOException("an event lies outside its recording");
    }
    sink.accept(event);
  }
}
