package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTimes;
import dev.gpuagent.model.CallTotals;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceBusy;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.GcPause;
import dev.gpuagent.model.Holding;
import dev.gpuagent.model.InstancePart;
import dev.gpuagent.model.InstanceTotals;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.Key;
import dev.gpuagent.model.Loss;
import dev.gpuagent.model.MemoryLevel;
import dev.gpuagent.model.OperationTotals;
import dev.gpuagent.model.OutOfMemory;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Quantity;
import dev.gpuagent.model.RangeInstance;
import dev.gpuagent.model.RangeSpan;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.StackSample;
import dev.gpuagent.model.StoredEnergy;
import dev.gpuagent.model.Stretch;
import dev.gpuagent.model.TimelineGap;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.UnattributedWork;
import dev.gpuagent.trace.perfetto.SequenceWriter.Draft;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.Totals;
import dev.gpuagent.trace.proto.Perfetto.TrackEvent;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Writes one part of a recording as Perfetto packets. A write that throws has written nothing. */
public final class TraceWriter {
  private final SequenceWriter sequence;
  private final CallWriter calls;
  private final EventVisitor packets = new Packets();
  private final Set<Device> devices = new LinkedHashSet<>();
  private long latestNs;

  /** The header has been placed already. The events that follow have not. */
  public TraceWriter(ChunkWriter chunks, ProcessInfo process, Relocation relocation) {
    sequence = new SequenceWriter(chunks, process, relocation);
    calls = new CallWriter(sequence);
    latestNs = process.foldedUntilNs() - relocation.shiftNs();
    ProcessInfo.Folded folded = process.folded();
    Draft header = sequence.instant("recording", "recording starts");
    header
        .with(
            "gpuagent_format",
            folded == null ? Names.UNFOLDED_FORMAT_VERSION : Names.FORMAT_VERSION)
        .with("gpuagent_version", process.agentVersion())
        .with("key", process.key())
        .with("part", process.part())
        .with("pid", process.pid())
        .with("host", process.host())
        .with("process", process.name())
        .with("wall_clock_offset_ns", process.wallClockOffsetNs())
        .with("app", String.join(",", process.rules().app()))
        .with("skip", String.join(",", process.rules().skip()));
    if (folded != null) {
      header.with("last_part", folded.lastPart()).with("span_ns", folded.spanNs());
    }
    if (process.mergeShiftNs() != null) {
      header.with("merge_shift_ns", process.mergeShiftNs());
    }
    header.write(process.startNs() - relocation.shiftNs());
  }

  public void write(Event event) throws IOException {
    sequence.beginEvent();
    latestNs = Math.max(latestNs, event.latestNs());
    event.visit(packets);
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
    end(complete, false);
  }

  /** That the recording is {@code continued} in another part lets a reader miss that one. */
  public void end(boolean complete, boolean continued) throws IOException {
    sequence.beginEvent();
    Draft end = sequence.instant("end", "recording ends").with("complete", complete ? 1 : 0);
    end.with("continued", continued ? 1 : 0).write(latestNs);
    sequence.endEvent();
  }

  /** Follows a recording's end, which must not wait for the fit. Only SQL queries read it. */
  public static void appendEnergy(
      ChunkWriter chunks, ProcessInfo process, Relocation relocation, List<EnergyCharge> charges)
      throws IOException {
    if (charges.isEmpty()) {
      return;
    }
    SequenceWriter appendix = new SequenceWriter(chunks, process, relocation);
    for (EnergyCharge charge : charges) {
      appendix.beginEvent();
      Draft instant = instant(appendix, "energy", charge.key());
      instant.withJoules(charge.joules(), charge.errorJoules()).write(process.startNs());
      appendix.endEvent();
    }
  }

  private static Draft instant(SequenceWriter sequence, String category, Key key) {
    Draft instant = sequence.instant(category, key.name()).from(key.path());
    return instant.with("kind", key.kind().label()).on(key.device());
  }

  private Proto stretches(List<Stretch> busy) {
    return new Proto().series(Totals.STRETCHES_FIELD_NUMBER, Series.of(busy, latestNs));
  }

  private void counter(Device device, String label, String unit, long timeNs, double value) {
    long track = sequence.namedTrack("GPU " + sequence.gpu(device) + " " + label, unit);
    Draft counter = sequence.event(TrackEvent.Type.COUNTER_VALUE, track);
    counter.event.real(TrackEvent.COUNTER_VALUE_FIELD_NUMBER, value);
    counter.write(timeNs);
  }

  /** {@link SequenceReader} turns each of these back. */
  private final class Packets implements EventVisitor {
    @Override
    public void on(Call call) {
      calls.write(call);
    }

    @Override
    public void on(UnattributedWork work) {
      calls.write(work.operation());
    }

    @Override
    public void on(SensorSample sample) {
      Quantity quantity = sample.quantity();
      counter(sample.device(), quantity.label(), quantity.unit(), sample.timeNs(), sample.value());
    }

    @Override
    public void on(MemoryLevel held) {
      counter(held.device(), Names.ALLOCATED_MEMORY, "bytes", held.timeNs(), (double) held.bytes());
    }

    @Override
    public void on(Holding held) {
      MemoryInstants.write(held, sequence, latestNs);
    }

    @Override
    public void on(OutOfMemory failure) {
      MemoryInstants.write(failure, sequence);
    }

    @Override
    public void on(RangeSpan range) {
      Draft slice =
          sequence.event(TrackEvent.Type.BEGIN_VALUE, sequence.threadTrack(range.thread()));
      slice.named("range", range.name()).writeSlice(range.startNs(), range.endNs());
    }

    @Override
    public void on(GcPause pause) {
      Draft slice = sequence.onTrack("GC pauses").named("gc", pause.collector());
      slice.writeSlice(pause.startNs(), pause.endNs());
    }

    @Override
    public void on(TimelineGap gap) {
      Draft slice = sequence.onTrack("Not on the timeline").named("omitted", "omitted");
      slice.with("count", gap.operations()).writeSlice(gap.startNs(), gap.endNs());
    }

    /** On a track of their own, so that Perfetto's flame graph of them holds no calls. */
    @Override
    public void on(StackSample sample) {
      JavaThread thread = sample.thread();
      Draft instant = sequence.onTrack("GPU idle: " + thread.name());
      instant.named("sample", sample.state().label()).from(sample.path());
      instant.with("thread", thread.name()).with("tid", thread.id());
      instant.with("weight_ns", sample.weightNs()).write(sample.timeNs());
    }

    @Override
    public void on(OperationTotals totals) {
      Key key = totals.key();
      Draft instant = instant(sequence, "totals", key).withStage(key.stage());
      instant.with("range", key.range()).with("thread", totals.thread());
      instant.with("timing", key.timing() == Timing.DEVICE ? null : key.timing().label());
      instant.with("count", totals.count()).with("gpu_ns", totals.durationNs());
      if (totals.energy() != null) {
        instant.withJoules(totals.energy().joules(), totals.energy().errorJoules());
      }
      Proto series =
          stretches(totals.busy()).series(Totals.DELAYS_FIELD_NUMBER, Series.of(totals.delays()));
      series.series(Totals.DURATIONS_FIELD_NUMBER, Series.of(totals.durations()));
      totals
          .geometries()
          .forEach(
              (geometry, ns) -> {
                Proto its =
                    new Proto()
                        .message(Totals.Geometry.LAUNCH_FIELD_NUMBER, calls.launch(geometry));
                series.message(
                    Totals.GEOMETRIES_FIELD_NUMBER,
                    its.number(Totals.Geometry.GPU_NS_FIELD_NUMBER, ns));
              });
      totals
          .sizes()
          .forEach(
              size ->
                  series.message(Totals.SIZES_FIELD_NUMBER, Series.of(size, totals.durations())));
      instant.with("bytes", totals.bytes()).write(latestNs, series);
    }

    @Override
    public void on(CallTotals totals) {
      Draft instant = sequence.instant("call_totals", totals.name()).from(totals.path());
      instant.with("error", totals.error()).with("count", totals.count());
      instant.with("host_ns", totals.hostNs()).write(latestNs);
    }

    @Override
    public void on(DeviceBusy busy) {
      Proto totals =
          stretches(busy.stretches())
              .number(Totals.GPU_ID_FIELD_NUMBER, sequence.gpu(busy.device()));
      sequence.write(sequence.packet(latestNs).message(Packet.TOTALS_FIELD_NUMBER, totals));
    }

    @Override
    public void on(RangeInstance one) {
      InstanceInstants.write(one, sequence);
    }

    @Override
    public void on(InstancePart part) {
      InstanceInstants.write(part, sequence);
    }

    @Override
    public void on(InstanceTotals all) {
      InstanceInstants.write(all, sequence);
    }

    @Override
    public void on(StoredEnergy energy) {
      sequence
          .instant("stored_energy", "stored energy")
          .on(energy.device())
          .with("source", energy.source())
          .with("unsettled_ns", latestNs - energy.untilNs())
          .with("measured_ns", energy.measuredNs())
          .with("gap_ns", energy.gapNs())
          .with("notes", String.join("\n", energy.notes()))
          .withJoules(energy.joules(), energy.errorJoules())
          .withReal("idle_j", energy.idleJoules())
          .withReal("other_j", energy.otherJoules())
          .write(latestNs, stretches(energy.drawn()));
    }

    @Override
    public void on(Loss loss) {
      Draft instant = sequence.instant("loss", loss.kind().label());
      Loss.Place place = loss.place();
      if (place != null) {
        instant
            .from(place.path())
            .with("kind", place.kind().label())
            .with("operation", place.name());
      }
      instant.with("reason", loss.reason()).with("count", loss.count()).write(loss.timeNs());
    }

    @Override
    public void on(SensorInfo info) {
      String name = info.absentBecause() == null ? "energy sensor" : "no energy";
      Draft instant = sequence.instant("sensor", name).on(info.device());
      instant.with("instant_window_ns", info.instantWindowNs());
      instant.with("average_window_ns", info.averageWindowNs());
      instant.with("reason", info.absentBecause()).write(info.timeNs());
    }

    @Override
    public void on(DeviceFound found) {
      devices.add(found.device());
      sequence.write(Packet.GPU_INFO_FIELD_NUMBER, Gpus.encode(List.copyOf(devices)));
    }
  }
}
