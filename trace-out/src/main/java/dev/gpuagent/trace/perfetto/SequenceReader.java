package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Api;
import dev.gpuagent.model.Attribute;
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
import dev.gpuagent.model.Event;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SiteRules;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.UnattributedWork;
import dev.gpuagent.model.Work;
import dev.gpuagent.trace.perfetto.InternReader.Specification;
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
  private static final Map<String, Loss.Kind> LOSS_KINDS = Names.index(Loss.Kind.class);
  private static final Map<String, StackSample.State> STATES = Names.index(StackSample.State.class);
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
  private boolean cut;
  private boolean sawFault;
  private long wallClockOffsetNs;
  private long latestNs;

  private record CounterTrack(int device, String label) {}

  SequenceReader(Path file, Function<ProcessInfo, PartSink> sinks) {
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
      trackEvent(packet);
    } else if (packet.hasRenderStage()) {
      operation(timeNs, packet.getRenderStage());
    } else if (packet.hasTrack()) {
      track(packet.getTrack());
    } else if (packet.hasTotals()) {
      releaseUnclaimed();
      Totals totals = packet.getTotals();
      emit(
          new DeviceBusy(
              device(totals.getGpuId()), Series.stretches(totals.getStretchesList(), timeNs)));
    } else if (packet.hasGpuInfo()) {
      releaseUnclaimed();
      int known = devices.size();
      devices =
          Stream.concat(devices.stream(), Gpus.decode(packet.getGpuInfo()).stream().skip(known))
              .toList();
      for (Device device : devices.subList(known, devices.size())) {
        emit(new DeviceFound(device));
      }
    } else if (!packet.hasInternedData()
        && !packet.hasDefaults()
        && !packet.hasClockSnapshot()
        && !packet.hasSystemInfo()) {
      // A megabyte can unpack to hundreds of millions of these.
      throw new IOException("a packet is empty");
    }
  }

  /** Operations that no call has claimed by the end of their chunk have none. */
  void releaseUnclaimed() throws IOException {
    for (Operation operation : takeOperations()) {
      emit(new UnattributedWork(operation));
    }
  }

  /** False for the energy that follows a recording's end. */
  boolean hasHeader() {
    return sink != null;
  }

  boolean hasEnded() {
    return ended;
  }

  /** Whether it is incomplete with no reason given. */
  boolean isCut() {
    return cut;
  }

  long latestWallClockNs() {
    return latestNs + wallClockOffsetNs;
  }

  void end(boolean complete) {
    if (sink != null && !ended) {
      ended = true;
      cut = !complete && !sawFault;
      sink.end(complete);
    }
  }

  private void track(Track track) throws IOException {
    Matcher counter = Names.COUNTER_TRACK.matcher(track.getName().toStringUtf8());
    if (track.hasThread()) {
      interned.put(
          track.getUuid(),
          new JavaThread(track.getThread().getTid(), track.getThread().getName().toStringUtf8()));
    } else if (counter.matches()) {
      interned.put(
          track.getUuid(), new CounterTrack(Integer.parseInt(counter.group(1)), counter.group(2)));
    }
  }

  private void operation(long timeNs, RenderStage stage) throws IOException {
    if (stage.getEventId() != operationsEventId) {
      releaseUnclaimed();
      operationsEventId = stage.getEventId();
    }
    if (!stage.hasLaunch() || stage.getDuration() < 0) {
      throw new IOException("an operation is malformed");
    }
    if (operations.size() > 64 * Call.MAX_OPERATIONS) {
      throw new IOException("a call has too many operations");
    }
    Launch launch = stage.getLaunch();
    Attributes arguments = new Attributes(launch, interned);
    Specification what = interned.get(stage.getStageIid(), Specification.class);
    DeviceQueue queue =
        new DeviceQueue(
            device(stage.getGpuId()),
            interned.get(stage.getContextIid(), Api.class),
            interned.get(stage.getQueueIid(), Specification.class).name());
    Work work =
        new Work(
            what.kind(),
            what.name(),
            arguments.takeNumber(Attribute.BYTES),
            launch.hasGrid() ? size(launch.getGrid()) : null,
            launch.hasBlock() ? size(launch.getBlock()) : null);
    operations.add(
        new Operation(
            queue, work, timeNs, stage.getDuration(), arguments.takeTiming(), arguments.rest()));
  }

  private static Dim3 size(Size size) {
    return new Dim3(size.getX(), size.getY(), size.getZ());
  }

  private void trackEvent(Packet packet) throws IOException {
    TrackEvent event = packet.getTrackEvent();
    if (!event.hasGpuCorrelation()
        || event.getGpuCorrelation().getSubmittedEventId() != operationsEventId) {
      releaseUnclaimed();
    }
    if (event.getType() == TrackEvent.Type.END) {
      if (openSlice != null) {
        emit(openSlice.apply(packet.getTimestamp()));
      }
      openSlice = null;
    } else if (event.getType() == TrackEvent.Type.COUNTER) {
      counter(packet.getTimestamp(), event);
    } else {
      named(packet.getTimestamp(), event, packet.getTotals());
    }
  }

  private void counter(long timeNs, TrackEvent event) throws IOException {
    CounterTrack track = interned.get(event.getTrackUuid(), CounterTrack.class);
    Quantity quantity = QUANTITIES.get(track.label);
    if (quantity != null) {
      emit(new SensorSample(device(track.device), timeNs, quantity, event.getCounterValue()));
    } else if (track.label.equals(Names.ALLOCATED_MEMORY)) {
      emit(new MemoryLevel(device(track.device), timeNs, (long) event.getCounterValue()));
    }
  }

  private void named(long timeNs, TrackEvent event, Totals totals) throws IOException {
    String category = interned.text(event.getCategoryIid());
    String name = interned.text(event.getNameIid());
    CallPath path =
        event.hasCallstackIid()
            ? interned.get(event.getCallstackIid(), CallPath.class)
            : CallPath.NONE;
    Attributes notes = new Attributes(event, interned);
    CallKind kind = CALL_KINDS.get(category);
    if (kind != null) {
      call(timeNs, event, name, kind, path, notes);
      return;
    }
    switch (category) {
      case Names.HEADER -> header(timeNs, notes);
      case Names.END -> end(notes.takeNumber(Names.COMPLETE) != 0);
      case Names.GC -> openSlice = endNs -> new GcPause(name, timeNs, endNs);
      case Names.OMITTED ->
          openSlice = endNs -> new TimelineGap(timeNs, endNs, notes.takeNumber(Names.COUNT));
      case Names.RANGE -> {
        JavaThread thread = interned.get(event.getTrackUuid(), JavaThread.class);
        openSlice = endNs -> new RangeSpan(thread, name, timeNs, endNs);
      }
      case Names.TOTALS -> emit(totals(timeNs, name, path, notes, totals));
      case Names.STORED_ENERGY ->
          emit(EnergyPackets.read(device(notes.takeNumber(Names.GPU)), timeNs, notes, totals));
      case Names.CALL_TOTALS ->
          emit(
              new CallTotals(
                  path,
                  name,
                  notes.takeText(Names.ERROR),
                  notes.takeNumber(Names.COUNT),
                  notes.takeNumber(Names.HOST_NS)));
      case Names.SAMPLE -> emit(sample(timeNs, name, path, notes));
      case Names.INSTANCE, Names.INSTANCE_TOTALS ->
          emit(InstancePackets.read(category, timeNs, name, notes, totals));
      case Names.LOSS -> emit(loss(timeNs, name, path, notes));
      case Names.SENSOR ->
          emit(
              new SensorInfo(
                  device(notes.takeNumber(Names.GPU)),
                  timeNs,
                  notes.takeNumber(Names.INSTANT_WINDOW),
                  notes.takeNumber(Names.AVERAGE_WINDOW),
                  notes.takeText(Names.REASON)));
      default -> {
        // Energy is worked out again from the readings, which a cut file has too.
      }
    }
  }

  private OperationTotals totals(
      long timeNs, String name, CallPath path, Attributes notes, Totals totals) throws IOException {
    Key key =
        new Key(
            path,
            Names.operationKind(notes.takeTextOrEmpty(Names.KIND)),
            name,
            device(notes.takeNumber(Names.GPU)),
            notes.takeText(Names.RANGE),
            notes.takeTask(),
            notes.takeTiming());
    return new OperationTotals(
        key,
        notes.takeText(Names.THREAD),
        notes.takeNumber(Attribute.BYTES),
        Series.distribution(totals.getDurationsList()),
        Series.distribution(totals.getDelaysList()),
        Series.stretches(totals.getStretchesList(), timeNs),
        EnergyPackets.share(notes));
  }

  private static StackSample sample(long timeNs, String name, CallPath path, Attributes notes) {
    return new StackSample(
        new JavaThread(notes.takeNumber(Names.THREAD_ID), notes.takeTextOrEmpty(Names.THREAD)),
        timeNs,
        notes.takeNumber(Names.WEIGHT_NS),
        STATES.getOrDefault(name, StackSample.State.RUNNING),
        path);
  }

  private static Loss loss(long timeNs, String name, CallPath path, Attributes notes) {
    String operation = notes.takeText(Names.OPERATION);
    return new Loss(
        timeNs,
        LOSS_KINDS.getOrDefault(name, Loss.Kind.DROPPED),
        notes.takeTextOrEmpty(Names.REASON),
        notes.takeNumber(Names.COUNT),
        operation == null
            ? null
            : new Loss.Place(
                path, Names.operationKind(notes.takeTextOrEmpty(Names.KIND)), operation));
  }

  private void call(
      long startNs, TrackEvent event, String name, CallKind kind, CallPath path, Attributes notes)
      throws IOException {
    notes.takeText(Names.CALL_SITE);
    notes.takeNumber(Names.GPU_NS);
    Caller caller =
        new Caller(
            interned.get(event.getTrackUuid(), JavaThread.class),
            path,
            notes.takeText(Names.RANGE),
            notes.takeTask());
    String error = notes.takeText(Names.ERROR);
    List<Operation> caused = takeOperations();
    if (event.getType() == TrackEvent.Type.INSTANT) {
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
    Long lastPart = notes.takeOptionalNumber(Names.LAST_PART);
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
                notes.takeOptionalNumber(Names.MERGE_SHIFT),
                lastPart == null
                    ? null
                    : new ProcessInfo.Folded(
                        lastPart.intValue(), notes.takeNumber(Names.SPAN_NS))));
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
    sawFault |= event instanceof Loss loss && loss.kind() == Loss.Kind.FAULT;
    sink.accept(event);
  }
}
