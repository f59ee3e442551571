package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.Attribute;
import dev.gpuagent.model.Call;
import dev.gpuagent.model.CallTimes;
import dev.gpuagent.model.Caller;
import dev.gpuagent.model.Dim3;
import dev.gpuagent.model.Extras;
import dev.gpuagent.model.Geometry;
import dev.gpuagent.model.Operation;
import dev.gpuagent.model.OperationKind;
import dev.gpuagent.model.Timing;
import dev.gpuagent.model.Work;
import dev.gpuagent.trace.perfetto.SequenceWriter.Draft;
import dev.gpuagent.trace.proto.Perfetto.Correlation;
import dev.gpuagent.trace.proto.Perfetto.Launch;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.RenderStage;
import dev.gpuagent.trace.proto.Perfetto.Size;
import dev.gpuagent.trace.proto.Perfetto.Trace;
import dev.gpuagent.trace.proto.Perfetto.TrackEvent;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes calls and their operations. These come by the million, so those that differ only in their
 * times are encoded once, into a {@link Stencil}.
 */
final class CallWriter {
  private static final int STENCIL_BYTES = 400;

  // What a stencil has holes for, after a call's times.
  private static final int EVENT_ID = CallTimes.COUNT;
  private static final int RATE = EVENT_ID + 1;

  private final SequenceWriter sequence;
  private final IdentityHashMap<Call, Seen> seen = new IdentityHashMap<>();

  private final long[] numbers = new long[RATE + 1];

  private long eventId;

  /** A call that was seen only once has no stencil. It holds while the epoch lasts. */
  private record Seen(@Nullable Stencil stencil, Extras extras, boolean hasInstance, int epoch) {}

  CallWriter(SequenceWriter sequence) {
    this.sequence = sequence;
    // Perfetto links equal event ids even across processes.
    eventId = (long) sequence.id << 32;
  }

  void write(Call like, CallTimes times) {
    System.arraycopy(times.values, 0, numbers, 0, CallTimes.COUNT);
    numbers[EVENT_ID] = ++eventId;
    long bytes = like.operations().isEmpty() ? 0 : like.operations().get(0).work().bytes();
    numbers[RATE] = rateOf(bytes, numbers[CallTimes.DURATION]);
    if (bytes != 0 && numbers[RATE] == 0) {
      write(times.applyTo(like));
      return;
    }
    Seen before = seen.get(like);
    boolean known =
        before != null
            && before.epoch == sequence.epoch()
            && before.extras == times.extras
            && before.hasInstance == times.hasInstance();
    Stencil stencil = before != null && known ? before.stencil : null;
    if (stencil != null && stencil.fill(numbers)) {
      sequence.chunks.add(stencil.bytes);
    } else {
      writeSlowly(like, times, known, stencil);
    }
  }

  void write(Call call) {
    packets(call, ++eventId, CallWriter::rateOf).forEach(sequence::write);
  }

  void write(Operation unattributed) {
    sequence.write(packet(unattributed, ++eventId, rateOf(unattributed)));
  }

  private void writeSlowly(Call like, CallTimes times, boolean known, @Nullable Stencil narrower) {
    write(times.applyTo(like));
    Stencil stencil =
        known ? new Stencil(numbers, narrower, values -> encode(like, times, values)) : null;
    if ((long) STENCIL_BYTES * seen.size() >= sequence.chunks.tableBytes / 2) {
      seen.clear();
    }
    seen.put(like, new Seen(stencil, times.extras, times.hasInstance(), sequence.epoch()));
  }

  private byte[] encode(Call like, CallTimes model, long[] values) {
    CallTimes times = new CallTimes();
    times.extras = model.extras;
    System.arraycopy(values, 0, times.values, 0, CallTimes.COUNT);
    times.values[CallTimes.INSTANCE] = model.hasInstance() ? values[CallTimes.INSTANCE] : 0;
    Proto trace = new Proto();
    for (Proto packet : packets(times.applyTo(like), values[EVENT_ID], any -> values[RATE])) {
      trace.message(Trace.PACKET_FIELD_NUMBER, sequence.addressed(packet));
    }
    return trace.toBytes();
  }

  /** The operations go first, so that a reader has them when it meets their call. */
  private List<Proto> packets(Call call, long id, ToLongFunction<Operation> rate) {
    Caller caller = call.caller();
    long track = sequence.threadTrack(caller.thread());
    Draft begin =
        sequence.event(
            call.sequel() ? TrackEvent.Type.INSTANT_VALUE : TrackEvent.Type.BEGIN_VALUE, track);
    begin.named(call.kind().label(), call.name()).from(caller.path());
    begin.with("range", caller.range()).with("error", call.error()).withStage(caller.task());
    if (caller.task() != null) {
      begin.with("spark_task", caller.task().id());
    }
    for (Attribute attribute : call.attributes()) {
      if (attribute.text() == null) {
        begin.with(attribute.name(), attribute.number());
      } else {
        begin.with(attribute.name(), attribute.text());
      }
    }
    List<Proto> packets = new ArrayList<>();
    call.operations().forEach(each -> packets.add(packet(each, id, rate.applyAsLong(each))));
    if (!packets.isEmpty()) {
      begin.with("gpu_ns", call.operations().stream().mapToLong(Operation::durationNs).sum());
      begin.event.message(
          TrackEvent.GPU_CORRELATION_FIELD_NUMBER,
          new Proto().number(Correlation.SUBMITTED_EVENT_ID_FIELD_NUMBER, id));
    }
    packets.add(begin.at(call.startNs()));
    if (!call.sequel()) {
      packets.add(sequence.event(TrackEvent.Type.END_VALUE, track).at(call.endNs()));
    }
    return packets;
  }

  private Proto packet(Operation operation, long id, long rate) {
    Work work = operation.work();
    Proto launch = launch(new Geometry(work.grid(), work.block(), List.of()));
    if (work.bytes() != 0) {
      add(Attribute.of(Attribute.BYTES, work.bytes()), launch);
    }
    if (work.kind().movesBytes() && work.bytes() != 0 && rate != 0) {
      add(Attribute.of(Names.RATE, rate), launch);
    }
    if (operation.timing() != Timing.DEVICE) {
      add(Attribute.of("timing", operation.timing().label()), launch);
    }
    if (work.kind() == OperationKind.KERNEL && work.name().endsWith(")")) {
      // Perfetto cuts a slice's name to its width, and shows arguments whole.
      add(Attribute.of(Names.KERNEL_NAME, work.name()), launch);
    }
    operation.attributes().forEach(attribute -> add(attribute, launch));
    int gpu = sequence.gpu(operation.queue().device());
    Proto stage =
        new Proto()
            .number(RenderStage.EVENT_ID_FIELD_NUMBER, id)
            .number(RenderStage.DURATION_FIELD_NUMBER, operation.durationNs())
            .number(RenderStage.GPU_ID_FIELD_NUMBER, gpu)
            .number(
                RenderStage.CONTEXT_IID_FIELD_NUMBER,
                sequence.interned.context(operation.queue().api()))
            .number(
                RenderStage.QUEUE_IID_FIELD_NUMBER,
                sequence.interned.queue(gpu, operation.queue().name()))
            .number(RenderStage.STAGE_IID_FIELD_NUMBER, sequence.interned.stage(work));
    new ComputeView(sequence.interned)
        .describe(
            new Geometry(work.grid(), work.block(), operation.attributes()),
            operation.queue().device(),
            stage,
            launch);
    return sequence
        .packet(operation.startNs())
        .message(
            Packet.RENDER_STAGE_FIELD_NUMBER,
            stage.message(RenderStage.LAUNCH_FIELD_NUMBER, launch));
  }

  Proto launch(Geometry geometry) {
    Proto launch = new Proto();
    if (geometry.grid() != null) {
      launch.message(Launch.GRID_FIELD_NUMBER, size(geometry.grid()));
    }
    if (geometry.block() != null) {
      launch.message(Launch.BLOCK_FIELD_NUMBER, size(geometry.block()));
    }
    geometry.attributes().forEach(attribute -> add(attribute, launch));
    return launch;
  }

  private static long rateOf(Operation operation) {
    return rateOf(operation.work().bytes(), operation.durationNs());
  }

  /** 0 where there is none. */
  private static long rateOf(long bytes, long durationNs) {
    return bytes <= 0 || durationNs <= 0 ? 0 : (long) (1e9 * (double) bytes / (double) durationNs);
  }

  private static Proto size(Dim3 size) {
    return new Proto()
        .number(Size.X_FIELD_NUMBER, size.x())
        .number(Size.Y_FIELD_NUMBER, size.y())
        .number(Size.Z_FIELD_NUMBER, size.z());
  }

  private void add(Attribute argument, Proto launch) {
    launch.message(Launch.ARGUMENTS_FIELD_NUMBER, sequence.interned.argument(argument));
  }
}
