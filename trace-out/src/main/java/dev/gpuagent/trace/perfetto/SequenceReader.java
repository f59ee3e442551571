package dev.gpuagent.trace.perfetto;

import static java.util.stream.Collectors.toMap;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallKind;
import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Distribution;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.UnattributedWork;
import dev.gpuagent.model.Work;
import dev.gpuagent.trace.perfetto.InternReader.Label;
import dev.gpuagent.trace.proto.Perfetto.Context;
import dev.gpuagent.trace.proto.Perfetto.Launch;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.RenderStage;
import dev.gpuagent.trace.proto.Perfetto.Size;
import dev.gpuagent.trace.proto.Perfetto.Totals;
import dev.gpuagent.trace.proto.Perfetto.Track;
import dev.gpuagent.trace.proto.Perfetto.TrackEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the packets of one sequence back into the events that {@link TraceWriter} was given. */
final class SequenceReader {
  private static final Pattern COUNTER_TRACK = Pattern.compile("GPU (\\d{1,4}) (.+)");
  private static final Map<String, CallKind> CALL_KINDS =
      Arrays.stream(CallKind.values()).collect(toMap(CallKind::label, kind -> kind));
  private static final Map<String, Quantity> QUANTITIES =
      Arrays.stream(Quantity.values()).collect(toMap(Quantity::label, quantity -> quantity));

  private final Path file;
  private final PartSinks sinks;
  private final InternReader interned = new InternReader();
  private final List<Device> devices = new ArrayList<>();
  private final List<Operation> operations = new ArrayList<>();
  private long operationsEventId;
  private @Nullable LongFunction<Event> openSlice;
  private @Nullable Part part;
  private boolean ended;
  private boolean sawFault;
  private long latestNs;

  private record Part(ProcessInfo header, PartSink sink) {}

  private record CounterTrack(int device, String label) {}

  SequenceReader(Path file, PartSinks sinks) {
    this.file = file;
    this.sinks = sinks;
  }

  void read(Packet packet) throws IOException {
    if ((packet.getSequenceFlags() & Packet.Flag.STATE_CLEARED_VALUE) != 0) {
      interned.clear();
    }
    if (packet.hasInternedData()) {
      interned.read(packet.getInternedData());
    }
    long timeNs = packet.getTimestamp();
    latestNs = Math.max(latestNs, timeNs);
    if (packet.hasTrackEvent()) {
      trackEvent(timeNs, packet.getTrackEvent(), packet.getTotals());
    } else if (packet.hasRenderStage()) {
      operation(timeNs, packet.getRenderStage());
    } else if (packet.hasTrack()) {
      track(packet.getTrack());
    } else if (packet.hasTotals()) {
      releaseUnattributed();
      Totals totals = packet.getTotals();
      emit(new DeviceBusy(device(totals.getGpuId()), Series.stretches(totals, timeNs)));
    } else if (packet.hasGpuInfo()) {
      releaseUnattributed();
      for (Device device : Gpus.decode(packet.getGpuInfo())) {
        if (device.id() == devices.size()) {
          devices.add(device);
          emit(new DeviceFound(device));
        }
      }
    } else if (!packet.hasInternedData()
        && !packet.hasDefaults()
        && !packet.hasClockSnapshot()
        && !packet.hasSystemInfo()) {
      // A megabyte can unpack to hundreds of millions of these.
      throw new IOException("a packet is empty");
    }
  }

  /** Operations that no call has taken by the end of their chunk have none. */
  void releaseUnattributed() throws IOException {
    for (Operation operation : takeOperations()) {
      emit(new UnattributedWork(operation));
    }
  }

  /** False for the energy that follows a recording's end. */
  boolean hasHeader() {
    return part != null;
  }

  boolean hasEnded() {
    return ended;
  }

  long latestWallClockNs() {
    return latestNs + (part == null ? 0 : part.header.wallClockOffsetNs());
  }

  void end(boolean complete, boolean continued) {
    if (part != null && !ended) {
      ended = true;
      // Only closed files are folded, so a folded one was never the last.
      if (continued || part.header.folded() != null) {
        sinks.isContinued(part.header);
      }
      if (!complete && !sawFault) {
        sinks.isCut(part.header);
      }
      part.sink.end(complete);
    }
  }

  private void track(Track track) throws IOException {
    Matcher counter = COUNTER_TRACK.matcher(track.getName().toStringUtf8());
    long id = track.getUuid();
    if (track.hasThread()) {
      Track.OfThread thread = track.getThread();
      interned.put(id, new JavaThread(thread.getTid(), thread.getName().toStringUtf8()));
    } else if (counter.matches()) {
      interned.put(id, new CounterTrack(Integer.parseInt(counter.group(1)), counter.group(2)));
    }
  }

  private void operation(long timeNs, RenderStage stage) throws IOException {
    if (stage.getEventId() != operationsEventId) {
      releaseUnattributed();
      operationsEventId = stage.getEventId();
    }
    if (!stage.hasLaunch() || stage.getDuration() < 0) {
      throw new IOException("an operation is malformed");
    } else if (operations.size() > 64 * Call.MAX_OPERATIONS) {
      throw new IOException("a call has too many operations");
    }
    Launch launch = stage.getLaunch();
    Attributes arguments = new Attributes(launch, interned);
    Label what = interned.get(stage.getStageIid(), Label.class);
    DeviceQueue queue =
        new DeviceQueue(
            device(stage.getGpuId()),
            interned.get(stage.getContextIid(), Context.Api.class).name(),
            interned.get(stage.getQueueIid(), Label.class).name());
    Geometry sizes = geometry(launch, arguments);
    Work work =
        new Work(what.kind(), what.name(), arguments.number("bytes"), sizes.grid(), sizes.block());
    Timing timing = arguments.constant("timing", Timing.DEVICE);
    // These only follow from the rest.
    arguments.optional(Names.KERNEL_NAME);
    arguments.optional(Names.RATE);
    ComputeView.OF_LAUNCH.forEach(arguments::optional);
    operations.add(new Operation(queue, work, timeNs, stage.getDuration(), timing, arguments.rest));
  }

  private static Geometry geometry(Launch launch, Attributes arguments) {
    return new Geometry(
        launch.hasGrid() ? size(launch.getGrid()) : null,
        launch.hasBlock() ? size(launch.getBlock()) : null,
        arguments.rest);
  }

  private static Dim3 size(Size size) {
    return new Dim3(size.getX(), size.getY(), size.getZ());
  }

  private void trackEvent(long timeNs, TrackEvent event, Totals totals) throws IOException {
    if (!event.hasGpuCorrelation()
        || event.getGpuCorrelation().getSubmittedEventId() != operationsEventId) {
      releaseUnattributed();
    }
    if (event.getType() == TrackEvent.Type.END) {
      if (openSlice != null) {
        emit(openSlice.apply(timeNs));
      }
      openSlice = null;
    } else if (event.getType() == TrackEvent.Type.COUNTER) {
      CounterTrack track = interned.get(event.getTrackUuid(), CounterTrack.class);
      Quantity quantity = QUANTITIES.get(track.label);
      if (quantity != null) {
        emit(new SensorSample(device(track.device), timeNs, quantity, event.getCounterValue()));
      } else if (track.label.equals(Names.ALLOCATED_MEMORY)) {
        emit(new MemoryLevel(device(track.device), timeNs, (long) event.getCounterValue()));
      }
    } else {
      new Named(timeNs, event, totals).read(interned.text(event.getCategoryIid()));
    }
  }

  /** An instant, or the start of a slice. */
  private final class Named {
    private final long timeNs;
    private final TrackEvent event;
    private final Totals totals;
    private final String name;
    private final CallPath path;
    private final Attributes notes;

    Named(long timeNs, TrackEvent event, Totals totals) throws IOException {
      this.timeNs = timeNs;
      this.event = event;
      this.totals = totals;
      name = interned.text(event.getNameIid());
      path =
          event.hasCallstackIid()
              ? interned.get(event.getCallstackIid(), CallPath.class)
              : CallPath.NONE;
      notes = new Attributes(event, interned);
    }

    void read(String category) throws IOException {
      switch (category) {
        case "recording" -> header();
        case "end" -> end(notes.number("complete") != 0, notes.number("continued") != 0);
        case "gc" -> openSlice = endNs -> new GcPause(name, timeNs, endNs);
        case "omitted" ->
            openSlice = endNs -> new TimelineGap(timeNs, endNs, notes.number("count"));
        case "range" -> {
          JavaThread thread = thread();
          openSlice = endNs -> new RangeSpan(thread, name, timeNs, endNs);
        }
        case "totals" -> emit(operationTotals());
        case "stored_energy" -> emit(storedEnergy());
        case "call_totals" ->
            emit(
                new CallTotals(
                    path,
                    name,
                    notes.optional("error"),
                    notes.number("count"),
                    notes.number("host_ns")));
        case "sample" -> {
          JavaThread thread = new JavaThread(notes.number("tid"), notes.text("thread"));
          StackSample.State state = Names.parse(name, StackSample.State.RUNNING);
          emit(new StackSample(thread, timeNs, notes.number("weight_ns"), state, path));
        }
        case InstanceInstants.ONE -> emit(InstanceInstants.one(name, timeNs, notes));
        case InstanceInstants.PART -> emit(InstanceInstants.part(timeNs, notes));
        case InstanceInstants.TOTALS -> emit(InstanceInstants.totals(name, timeNs, notes, totals));
        case MemoryInstants.HOLDING ->
            emit(MemoryInstants.holding(name, timeNs, path, gpu(), notes));
        case MemoryInstants.OUT_OF_MEMORY ->
            emit(MemoryInstants.failure(name, timeNs, path, gpu(), notes, interned));
        case "loss" -> emit(loss());
        case "sensor" -> {
          long instantNs = notes.number("instant_window_ns");
          long averageNs = notes.number("average_window_ns");
          emit(new SensorInfo(gpu(), timeNs, instantNs, averageNs, notes.optional("reason")));
        }
        // Energy is passed over: it is worked out again from the readings, which a cut file has
        // too.
        default -> call(CALL_KINDS.get(category));
      }
    }

    private void call(@Nullable CallKind kind) throws IOException {
      if (kind == null) {
        return;
      }
      // These two are only for SQL.
      notes.optional("call_site");
      notes.number("gpu_ns");
      Caller caller = new Caller(thread(), path, notes.optional("range"), notes.task());
      String error = notes.optional("error");
      List<Operation> caused = takeOperations();
      if (event.getType() == TrackEvent.Type.INSTANT) {
        emit(new Call(caller, name, kind, timeNs, timeNs, error, notes.rest, caused, true));
      } else {
        openSlice =
            endNs -> new Call(caller, name, kind, timeNs, endNs, error, notes.rest, caused, false);
      }
    }

    private OperationTotals operationTotals() throws IOException {
      OperationKind kind = notes.constant("kind", OperationKind.OTHER);
      Timing timing = notes.constant("timing", Timing.DEVICE);
      Map<Geometry, Long> geometries = new LinkedHashMap<>();
      for (Totals.Geometry each : totals.getGeometriesList()) {
        geometries.put(
            geometry(each.getLaunch(), new Attributes(each.getLaunch(), interned)),
            each.getGpuNs());
      }
      return new OperationTotals(
          new Key(path, kind, name, gpu(), notes.optional("range"), notes.task(), timing),
          notes.optional("thread"),
          notes.number("bytes"),
          durations(),
          Series.distribution(totals.getDelaysList()),
          Series.stretches(totals, timeNs),
          geometries,
          Series.sizes(totals),
          notes.has("energy_j")
              ? new OperationTotals.Energy(notes.real("energy_j"), notes.real("energy_error_j"))
              : null);
    }

    private StoredEnergy storedEnergy() throws IOException {
      return new StoredEnergy(
          gpu(),
          timeNs - notes.number("unsettled_ns"),
          notes.text("source"),
          Series.stretches(totals, timeNs),
          notes.real("idle_j"),
          notes.real("other_j"),
          notes.real("energy_error_j"),
          notes.number("measured_ns"),
          notes.number("gap_ns"),
          notes.text("notes").lines().toList());
    }

    private Loss loss() {
      String operation = notes.optional("operation");
      OperationKind what = notes.constant("kind", OperationKind.OTHER);
      Loss.Place place = operation == null ? null : new Loss.Place(path, what, operation);
      Loss.Kind kind = Names.parse(name, Loss.Kind.DROPPED);
      sawFault |= kind == Loss.Kind.FAULT;
      return new Loss(timeNs, kind, notes.text("reason"), notes.number("count"), place);
    }

    private void header() throws IOException {
      long format = notes.number("gpuagent_format");
      String version = notes.text("gpuagent_version");
      if (format > Names.FORMAT_VERSION) {
        throw new TraceException(
            file,
            "has trace format " + format + ": read it with gpuagent " + version + " or newer");
      } else if (part != null) {
        throw new IOException("a recording starts twice");
      }
      ProcessInfo header =
          new ProcessInfo(
              notes.number("key"),
              (int) notes.number("part"),
              (int) notes.number("pid"),
              notes.text("host"),
              notes.text("process"),
              version,
              timeNs,
              notes.number("wall_clock_offset_ns"),
              new SiteRules(prefixes("app"), prefixes("skip")),
              notes.has("merge_shift_ns") ? notes.number("merge_shift_ns") : null,
              notes.has("last_part")
                  ? new ProcessInfo.Folded((int) notes.number("last_part"), notes.number("span_ns"))
                  : null);
      part = new Part(header, sinks.begin(header));
    }

    private List<String> prefixes(String key) {
      String joined = notes.text(key);
      return joined.isEmpty() ? List.of() : List.of(joined.split(",", -1));
    }

    private JavaThread thread() throws IOException {
      return interned.get(event.getTrackUuid(), JavaThread.class);
    }

    private Device gpu() throws IOException {
      return device(notes.number("gpu"));
    }

    private Distribution durations() throws IOException {
      return Series.distribution(totals.getDurationsList());
    }
  }

  private List<Operation> takeOperations() {
    List<Operation> taken = List.copyOf(operations);
    operations.clear();
    return taken;
  }

  private Device device(long id) throws IOException {
    if (id < 0 || id >= devices.size()) {
      throw new IOException("GPU " + id + " is used but not described");
    }
    return devices.get((int) id);
  }

  private void emit(Event event) throws IOException {
    if (part == null || ended) {
      throw new IOException("an event lies outside its recording");
    }
    part.sink.accept(event);
  }
}
