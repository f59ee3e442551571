package dev.gpuagent.trace.perfetto;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.gpuagent.trace.model.Attribute;
import dev.gpuagent.trace.model.Call;
import dev.gpuagent.trace.model.CallKind;
import dev.gpuagent.trace.model.CallPath;
import dev.gpuagent.trace.model.CallSites;
import dev.gpuagent.trace.model.Caller;
import dev.gpuagent.trace.model.Device;
import dev.gpuagent.trace.model.DeviceFound;
import dev.gpuagent.trace.model.EnergyCharge;
import dev.gpuagent.trace.model.Event;
import dev.gpuagent.trace.model.Events;
import dev.gpuagent.trace.model.GcPause;
import dev.gpuagent.trace.model.Loss;
import dev.gpuagent.trace.model.MemoryLevel;
import dev.gpuagent.trace.model.Operation;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.model.Quantity;
import dev.gpuagent.trace.model.RangeSpan;
import dev.gpuagent.trace.model.SensorInfo;
import dev.gpuagent.trace.model.SensorSample;
import dev.gpuagent.trace.model.Task;
import dev.gpuagent.trace.model.UnattributedWork;
import dev.gpuagent.trace.perfetto.Proto.TrackEvent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Writes one part of a recording as Perfetto packets. */
public final class TraceWriter {
  private static final String OWN_TRACK = "gpuagent";
  private static final Map<CallKind, String> CALL_CATEGORIES =
      Arrays.stream(CallKind.values()).collect(toMap(kind -> kind, Names::of));

  private final SequenceWriter sequence;
  private final OperationWriter operations;
  private final CallSites sites;
  private final List<Device> devices = new ArrayList<>();
  private final MessageOut correlation = new MessageOut();
  private long lastEventId;
  private long latestNs;

  /**
   * Writes the header.
   *
   * @param machine tells hosts apart in a merged trace; 0 otherwise
   */
  public TraceWriter(ChunkWriter chunks, ProcessInfo process, int machine) throws IOException {
    sequence = new SequenceWriter(chunks, process, machine);
    operations = new OperationWriter(sequence, process.pid());
    sites = new CallSites(process.rules());
    // Perfetto links equal event ids even across processes.
    lastEventId = (long) sequence.id << 32;
    latestNs = process.startNs();
    instant(Names.HEADER, "recording starts");
    sequence.annotate(Names.FORMAT, Names.FORMAT_VERSION);
    sequence.annotate(Names.AGENT_VERSION, process.agentVersion());
    sequence.annotate(Names.KEY, process.key());
    sequence.annotate(Names.PART, process.part());
    sequence.annotate(Names.PID, process.pid());
    sequence.annotate(Names.HOST, process.host());
    sequence.annotate(Names.PROCESS, process.name());
    sequence.annotate(Names.WALL_CLOCK_OFFSET, process.wallClockOffsetNs());
    Long mergeShiftNs = process.mergeShiftNs();
    if (mergeShiftNs != null) {
      sequence.annotate(Names.MERGE_SHIFT, mergeShiftNs);
    }
    sequence.annotate(Names.APP, String.join(",", process.rules().app()));
    sequence.annotate(Names.SKIP, String.join(",", process.rules().skip()));
    sequence.writeEvent(process.startNs());
  }

  public void write(Event event) throws IOException {
    latestNs = Math.max(latestNs, Events.timeOf(event, latestNs));
    if (event instanceof Call call) {
      call(call);
    } else if (event instanceof UnattributedWork work) {
      operations.write(work.operation(), ++lastEventId);
    } else if (event instanceof SensorSample sample) {
      Quantity quantity = sample.quantity();
      counter(sample.device(), quantity.label(), quantity.unit(), sample.timeNs(), sample.value());
    } else if (event instanceof MemoryLevel level) {
      counter(
          level.device(), Names.ALLOCATED_MEMORY, "bytes", level.timeNs(), (double) level.bytes());
    } else if (event instanceof RangeSpan range) {
      slice(
          sequence.threadTrack(range.thread()),
          Names.RANGE,
          range.name(),
          range.startNs(),
          range.endNs());
    } else if (event instanceof GcPause pause) {
      slice(
          sequence.namedTrack("GC pauses", null),
          Names.GC,
          pause.collector(),
          pause.startNs(),
          pause.endNs());
    } else if (event instanceof Loss loss) {
      instant(Names.LOSS, Names.of(loss.kind()));
      sequence.annotate(Names.REASON, loss.reason());
      sequence.annotate(Names.COUNT, loss.count());
      sequence.writeEvent(loss.timeNs());
    } else if (event instanceof SensorInfo info) {
      instant(Names.SENSOR, info.absentBecause() == null ? "energy sensor" : "no energy");
      sequence.annotate(Names.GPU, info.device().id());
      sequence.annotate(Names.INSTANT_WINDOW, info.instantWindowNs());
      sequence.annotate(Names.AVERAGE_WINDOW, info.averageWindowNs());
      sequence.annotate(Names.REASON, info.absentBecause());
      sequence.writeEvent(info.timeNs());
    } else if (event instanceof DeviceFound found) {
      devices.add(found.device());
      sequence.write(Proto.Packet.GPU_INFO, GpuInfo.encode(devices));
    }
    sequence.eventDone();
  }

  /** Writes the energy totals, which only SQL queries read, and the end marker. */
  public void end(List<EnergyCharge> charges, boolean complete) throws IOException {
    for (EnergyCharge charge : charges) {
      stack(instant(Names.ENERGY, charge.name()), charge.path());
      sequence.annotate(Names.KIND, charge.kind().label());
      sequence.annotate(Names.GPU, charge.device().id());
      sequence.annotateReal(Names.JOULES, charge.joules());
      sequence.annotateReal(Names.ERROR_JOULES, charge.errorJoules());
      sequence.writeEvent(latestNs);
      sequence.eventDone();
    }
    instant(Names.END, "recording ends");
    sequence.annotate(Names.COMPLETE, complete ? 1 : 0);
    sequence.writeEvent(latestNs);
  }

  /** The operations go first, so that a reader has them all when it meets their call. */
  private void call(Call call) throws IOException {
    long gpuNs = 0;
    if (!call.operations().isEmpty()) {
      lastEventId++;
    }
    for (Operation operation : call.operations()) {
      operations.write(operation, lastEventId);
      gpuNs += operation.durationNs();
    }
    Caller caller = call.caller();
    long track = sequence.threadTrack(caller.thread());
    int type = call.sequel() ? TrackEvent.INSTANT : TrackEvent.BEGIN;
    MessageOut event =
        sequence.event(type, track, requireNonNull(CALL_CATEGORIES.get(call.kind())), call.name());
    stack(event, caller.path());
    sequence.annotate(Names.RANGE, caller.range());
    sequence.annotate(Names.ERROR, call.error());
    Task task = caller.task();
    if (task != null) {
      sequence.annotate(Names.SPARK_APPLICATION, task.application());
      sequence.annotate(Names.SPARK_STAGE, task.stage());
      sequence.annotate(Names.SPARK_TASK, task.id());
    }
    for (Attribute attribute : call.attributes()) {
      if (attribute.text() == null) {
        sequence.annotate(attribute.name(), attribute.number());
      } else {
        sequence.annotate(attribute.name(), attribute.text());
      }
    }
    if (!call.operations().isEmpty()) {
      sequence.annotate(Names.GPU_NS, gpuNs);
      event.message(
          TrackEvent.GPU_CORRELATION, correlation.number(TrackEvent.SUBMITTED_EVENT, lastEventId));
    }
    sequence.writeEvent(call.startNs());
    if (!call.sequel()) {
      endSlice(track, call.endNs());
    }
  }

  private void stack(MessageOut event, CallPath path) throws IOException {
    if (!path.frames().isEmpty()) {
      event.number(TrackEvent.CALLSTACK, sequence.interned.callstack(path));
      sequence.annotate(Names.CALL_SITE, sites.of(path));
    }
  }

  private void slice(long track, String category, String name, long startNs, long endNs)
      throws IOException {
    sequence.event(TrackEvent.BEGIN, track, category, name);
    sequence.writeEvent(startNs);
    endSlice(track, endNs);
  }

  private void endSlice(long track, long timeNs) throws IOException {
    sequence.event(TrackEvent.END, track);
    sequence.writeEvent(timeNs);
  }

  private MessageOut instant(String category, String name) throws IOException {
    return sequence.event(TrackEvent.INSTANT, sequence.namedTrack(OWN_TRACK, null), category, name);
  }

  private void counter(Device device, String label, String unit, long timeNs, double value)
      throws IOException {
    long track = sequence.namedTrack(Names.counterTrack(device, label), unit);
    sequence.event(TrackEvent.COUNTER, track).real(TrackEvent.COUNTER_VALUE, value);
    sequence.writeEvent(timeNs);
  }
}
