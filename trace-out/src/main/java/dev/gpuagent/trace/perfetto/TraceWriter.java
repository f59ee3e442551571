package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTimes;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.Events;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.Task;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.UnattributedWork;
import dev.gpuagent.trace.perfetto.SequenceWriter.Draft;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.Totals;
import dev.gpuagent.trace.proto.Perfetto.TrackEvent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Writes one part of a recording as Perfetto packets. A write that throws has written nothing. */
public final class TraceWriter {

  private final SequenceWriter sequence;
  private final CallWriter calls;
  private final List<Device> devices = new ArrayList<>();
  private long latestNs;

  /**
   * Writes the header.
   *
   * @param machine tells hosts apart in a merged trace; 0 otherwise
   */
  public TraceWriter(ChunkWriter chunks, ProcessInfo process, int machine) {

    sequence = new SequenceWriter(chunks, process, machine);
    calls = new CallWriter(sequence, chunks);
    latestNs = process.foldedUntilNs();
    ProcessInfo.Folded folded = process.folded();
    Draft header =
        sequence
            .instant(Names.HEADER, "recording starts")
            .with(
                Names.FORMAT, folded == null ? Names.UNFOLDED_FORMAT_VERSION : Names.FORMAT_VERSION)
            .with(Names.AGENT_VERSION, process.agentVersion())
            .with(Names.KEY, process.key())
            .with(Names.PART, process.part())
            .with(Names.PID, process.pid())
            .with(Names.HOST, process.host())
            .with(Names.PROCESS, process.name())
            .with(Names.WALL_CLOCK_OFFSET, process.wallClockOffsetNs())
            .with(Names.APP, String.join(",", process.rules().app()))
            .with(Names.SKIP, String.join(",", process.rules().skip()));
    if (folded != null) {
      header.with(Names.LAST_PART, folded.lastPart()).with(Names.SPAN_NS, folded.spanNs());
    }
    Long mergeShiftNs = process.mergeShiftNs();
    (mergeShiftNs == null ? header : header.with(Names.MERGE_SHIFT, mergeShiftNs))
        .write(process.startNs());
  }

  public void write(Event event) throws IOException {
    sequence.beginEvent();
    latestNs = Math.max(latestNs, Events.timeOf(event, latestNs));
    if (event instanceof Call call) {
      calls.write(call);
    } else {
      writeOther(event);
    }
    sequence.endEvent();
  }

  /** See {@link EventSink#accept(Call, CallTimes)}. */
  public void write(Call like, CallTimes times) throws IOException {
    sequence.beginEvent();
    latestNs = Math.max(latestNs, times.values[CallTimes.END]);
    calls.write(like, times);
    sequence.endEvent();
  }

  /** The latest moment that the part speaks of so far. */
  public long latestNs() {
    return latestNs;
  }

  public void end(boolean complete) throws IOException {
    sequence.beginEvent();
    sequence
        .instant(Names.END, "recording ends")
        .with(Names.COMPLETE, complete ? 1 : 0)
        .write(latestNs);
    sequence.endEvent();
  }

  /** Follows a recording's end, which must not wait for the fit. Only SQL queries read it. */
  public static void appendEnergy(
      ChunkWriter chunks, ProcessInfo process, int machine, List<EnergyCharge> charges)
      throws IOException {
    if (charges.isEmpty()) {
      return;
    }
    SequenceWriter appendix = new SequenceWriter(chunks, process, machine);
    for (EnergyCharge charge : charges) {
      Key key = charge.key();
      appendix.beginEvent();
      appendix
          .instant(Names.ENERGY, key.name())
          .from(key.path())
          .with(Names.KIND, key.kind().label())
          .with(Names.GPU, key.device().id())
          .withReal(Names.JOULES, charge.joules())
          .withReal(Names.ERROR_JOULES, charge.errorJoules())
          .write(process.startNs());
      appendix.endEvent();
    }
  }

  private void writeOther(Event event) {
    if (event instanceof UnattributedWork work) {
      calls.write(work);
    } else if (event instanceof SensorSample sample) {
      Quantity quantity = sample.quantity();
      counter(sample.device(), quantity.label(), quantity.unit())
          .counting(sample.value())
          .write(sample.timeNs());
    } else if (event instanceof MemoryLevel level) {
      counter(level.device(), Names.ALLOCATED_MEMORY, "bytes")
          .counting((double) level.bytes())
          .write(level.timeNs());
    } else if (event instanceof RangeSpan range) {
      slice(
          sequence.threadTrack(range.thread()),
          range.startNs(),
          range.endNs(),
          begin -> begin.named(Names.RANGE, range.name()));
    } else if (event instanceof GcPause pause) {
      slice(
          sequence.namedTrack("GC pauses", null),
          pause.startNs(),
          pause.endNs(),
          begin -> begin.named(Names.GC, pause.collector()));
    } else if (event instanceof TimelineGap hole) {
      slice(
          sequence.namedTrack("Omitted from the timeline", null),
          hole.startNs(),
          hole.endNs(),
          begin -> begin.named(Names.OMITTED, "omitted").with(Names.COUNT, hole.operations()));
    } else if (event instanceof OperationTotals totals) {
      totals(totals);
    } else if (event instanceof CallTotals totals) {
      sequence
          .instant(Names.CALL_TOTALS, totals.name())
          .from(totals.path())
          .with(Names.ERROR, totals.error())
          .with(Names.COUNT, totals.count())
          .with(Names.HOST_NS, totals.hostNs())
          .write(latestNs);
    } else if (event instanceof StackSample sample) {
      sample(sample);
    } else if (event instanceof DeviceBusy busy) {
      sequence.write(
          Packet.newBuilder()
              .setTimestamp(latestNs)
              .setTotals(stretches(busy.stretches()).setGpuId(busy.device().id())));
    } else if (event instanceof InstanceTotals || event instanceof RangeInstance) {
      InstancePackets.write(event, sequence);
    } else if (event instanceof StoredEnergy energy) {
      EnergyPackets.write(energy, latestNs, sequence);
    } else if (event instanceof Loss loss) {
      loss(loss);
    } else if (event instanceof SensorInfo info) {
      sequence
          .instant(Names.SENSOR, info.absentBecause() == null ? "energy sensor" : "no energy")
          .with(Names.GPU, info.device().id())
          .with(Names.INSTANT_WINDOW, info.instantWindowNs())
          .with(Names.AVERAGE_WINDOW, info.averageWindowNs())
          .with(Names.REASON, info.absentBecause())
          .write(info.timeNs());
    } else if (event instanceof DeviceFound found) {
      if (!devices.contains(found.device())) {
        devices.add(found.device());
      }
      sequence.write(Packet.newBuilder().setGpuInfo(Gpus.encode(devices)));
    }
  }

  /** On a track of their own, so that Perfetto's flame graph of them holds no calls. */
  private void sample(StackSample sample) {
    JavaThread thread = sample.thread();
    sequence
        .event(TrackEvent.Type.INSTANT, sequence.namedTrack("GPU idle: " + thread.name(), null))
        .named(Names.SAMPLE, Names.of(sample.state()))
        .from(sample.path())
        .with(Names.THREAD, thread.name())
        .with(Names.THREAD_ID, thread.id())
        .with(Names.WEIGHT_NS, sample.weightNs())
        .write(sample.timeNs());
  }

  private void totals(OperationTotals totals) {
    Key key = totals.key();
    Draft instant =
        sequence
            .instant(Names.TOTALS, key.name())
            .from(key.path())
            .with(Names.KIND, key.kind().label())
            .with(Names.GPU, key.device().id())
            .with(Names.RANGE, key.range())
            .with(Names.THREAD, totals.thread())
            .with(Names.TIMING, key.timing() == Timing.DEVICE ? null : key.timing().label())
            .with(Names.COUNT, totals.count())
            .with(Names.GPU_NS, totals.durationNs())
            .with(Attribute.BYTES, totals.bytes());
    OperationTotals.Energy energy = totals.energy();
    if (energy != null) {
      instant
          .withReal(Names.JOULES, energy.joules())
          .withReal(Names.ERROR_JOULES, energy.errorJoules());
    }
    Task stage = key.stage();
    if (stage != null) {
      instant
          .with(Names.SPARK_APPLICATION, stage.application())
          .with(Names.SPARK_STAGE, stage.stage());
    }
    sequence.write(
        instant
            .at(latestNs)
            .setTotals(
                stretches(totals.busy())
                    .addAllDurations(Series.of(totals.durations()))
                    .addAllDelays(Series.of(totals.delays()))));
  }

  private Totals.Builder stretches(List<Stretch> busy) {
    return Totals.newBuilder().addAllStretches(Series.of(busy, latestNs));
  }

  private void loss(Loss loss) {
    Draft instant =
        sequence
            .instant(Names.LOSS, loss.kind().label())
            .with(Names.REASON, loss.reason())
            .with(Names.COUNT, loss.count());
    Loss.Place place = loss.place();
    if (place != null) {
      instant
          .from(place.path())
          .with(Names.KIND, place.kind().label())
          .with(Names.OPERATION, place.name());
    }
    instant.write(loss.timeNs());
  }

  private void slice(long track, long startNs, long endNs, UnaryOperator<Draft> description) {
    description.apply(sequence.event(TrackEvent.Type.BEGIN, track)).write(startNs);
    sequence.event(TrackEvent.Type.END, track).write(endNs);
  }

  private Draft counter(Device device, String label, String unit) {
    return sequence.event(
        TrackEvent.Type.COUNTER, sequence.namedTrack(Names.counterTrack(device, label), unit));
  }
}
