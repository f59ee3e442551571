package dev.gpuagent.trace.perfetto;

import dev.gpuagent.model.CallPath;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.JavaThread;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.Task;
import dev.gpuagent.trace.perfetto.InternWriter.Table;
import dev.gpuagent.trace.proto.Perfetto.Annotation;
import dev.gpuagent.trace.proto.Perfetto.ClockId;
import dev.gpuagent.trace.proto.Perfetto.ClockSnapshot;
import dev.gpuagent.trace.proto.Perfetto.Packet;
import dev.gpuagent.trace.proto.Perfetto.PacketDefaults;
import dev.gpuagent.trace.proto.Perfetto.SystemInfo;
import dev.gpuagent.trace.proto.Perfetto.Track;
import dev.gpuagent.trace.proto.Perfetto.TrackEvent;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One Perfetto packet sequence: its tracks, its interned data and its track events. */
final class SequenceWriter {
  private static final int TRACK_BYTES = 100;

  final InternWriter interned;
  final int id;
  final ChunkWriter chunks;
  private final Relocation relocation;
  private final ProcessInfo process;

  /** The name under which each track has been described, by its id. */
  private final Map<Long, String> tracks = new HashMap<>();

  private int epoch;
  private boolean inEvent;

  /** A track event that is being put together. */
  final class Draft {
    final Proto event = new Proto();
    private final long track;
    private int type;

    private Draft(int type, long track) {
      this.type = type;
      this.track = track;
    }

    Draft named(String category, String name) {
      event.number(TrackEvent.CATEGORY_IID_FIELD_NUMBER, interned.id(Table.CATEGORY, category));
      event.number(TrackEvent.NAME_IID_FIELD_NUMBER, interned.id(Table.EVENT, name));
      return this;
    }

    Draft from(CallPath path) {
      if (path.frames().isEmpty()) {
        return this;
      }
      InternWriter.Stack stack = interned.stack(path);
      event.number(TrackEvent.CALLSTACK_IID_FIELD_NUMBER, stack.id());
      return with("call_site", stack.site());
    }

    Draft on(Device device) {
      return with("gpu", gpu(device));
    }

    Draft with(String name, long value) {
      return add(annotation(name).number(Annotation.INT_VALUE_FIELD_NUMBER, value));
    }

    Draft with(String name, @Nullable String value) {
      return value == null
          ? this
          : add(
              annotation(name)
                  .number(Annotation.STRING_IID_FIELD_NUMBER, interned.id(Table.VALUE, value)));
    }

    Draft withJoules(double joules, double errorJoules) {
      return withReal("energy_j", joules).withReal("energy_error_j", errorJoules);
    }

    Draft withReal(String name, double value) {
      return add(annotation(name).real(Annotation.DOUBLE_VALUE_FIELD_NUMBER, value));
    }

    Draft withStage(@Nullable Task task) {
      return task == null
          ? this
          : with("spark_application", task.application()).with("spark_stage", task.stage());
    }

    /** Ends the draft. */
    Proto at(long timeNs) {
      event
          .number(TrackEvent.TYPE_FIELD_NUMBER, type)
          .number(TrackEvent.TRACK_UUID_FIELD_NUMBER, track);
      return packet(timeNs).message(Packet.TRACK_EVENT_FIELD_NUMBER, event);
    }

    void write(long timeNs) {
      SequenceWriter.this.write(at(timeNs));
    }

    void write(long timeNs, Proto totals) {
      SequenceWriter.this.write(at(timeNs).message(Packet.TOTALS_FIELD_NUMBER, totals));
    }

    void writeSlice(long startNs, long endNs) {
      type = TrackEvent.Type.BEGIN_VALUE;
      write(startNs);
      new Draft(TrackEvent.Type.END_VALUE, track).write(endNs);
    }

    private Proto annotation(String name) {
      return new Proto()
          .number(Annotation.NAME_IID_FIELD_NUMBER, interned.id(Table.ANNOTATION, name));
    }

    private Draft add(Proto annotation) {
      event.message(TrackEvent.ANNOTATIONS_FIELD_NUMBER, annotation);
      return this;
    }
  }

  SequenceWriter(ChunkWriter chunks, ProcessInfo process, Relocation relocation) {
    this.chunks = chunks;
    this.process = process;
    this.relocation = relocation;
    interned = new InternWriter(process);
    id = chunks.newSequenceId();
    // Only once, as Perfetto rejects a snapshot that is older than the one before it.
    if (chunks.isNewMachine(relocation.machine())) {
      Proto clocks =
          new Proto().number(ClockSnapshot.PRIMARY_FIELD_NUMBER, ClockId.MONOTONIC_VALUE);
      clocks.message(
          ClockSnapshot.CLOCKS_FIELD_NUMBER, clock(ClockId.MONOTONIC_VALUE, process.startNs()));
      clocks.message(
          ClockSnapshot.CLOCKS_FIELD_NUMBER,
          clock(ClockId.REALTIME_VALUE, process.wallClockStartNs()));
      write(Packet.CLOCK_SNAPSHOT_FIELD_NUMBER, clocks);
      write(
          Packet.SYSTEM_INFO_FIELD_NUMBER,
          new Proto().text(SystemInfo.MACHINE_NAME_FIELD_NUMBER, process.host()));
    }
    clearState();
    Proto of = new Proto().number(Track.OfProcess.PID_FIELD_NUMBER, process.pid());
    of.text(Track.OfProcess.NAME_FIELD_NUMBER, process.name());
    describe(process.key(), new Proto().message(Track.PROCESS_FIELD_NUMBER, of));
  }

  long threadTrack(JavaThread thread) {
    long uuid = process.key() + 1 + thread.id();
    String before = tracks.put(uuid, thread.name());
    if (!thread.name().equals(before)) {
      epoch += before == null ? 0 : 1;
      Proto of = new Proto().number(Track.OfThread.PID_FIELD_NUMBER, process.pid());
      of.number(Track.OfThread.TID_FIELD_NUMBER, thread.id())
          .text(Track.OfThread.NAME_FIELD_NUMBER, thread.name());
      describe(uuid, new Proto().message(Track.THREAD_FIELD_NUMBER, of));
    }
    return uuid;
  }

  /** A track under the process: a counter if it has a unit, else one for slices. */
  long namedTrack(String name, @Nullable String unit) {
    long uuid = Names.id(process.key(), name);
    if (tracks.put(uuid, name) == null) {
      Proto track = new Proto().text(Track.NAME_FIELD_NUMBER, name);
      if (unit != null) {
        track.message(
            Track.COUNTER_FIELD_NUMBER,
            new Proto().text(Track.OfCounter.UNIT_NAME_FIELD_NUMBER, unit));
      }
      describe(uuid, track.number(Track.PARENT_UUID_FIELD_NUMBER, process.key()));
    }
    return uuid;
  }

  /** The type is a value of TrackEvent.Type. */
  Draft event(int type, long track) {
    return new Draft(type, track);
  }

  Draft onTrack(String name) {
    return event(TrackEvent.Type.INSTANT_VALUE, namedTrack(name, null));
  }

  /** On the agent's own track. */
  Draft instant(String category, String name) {
    return onTrack("gpuagent").named(category, name);
  }

  int gpu(Device device) {
    return relocation.devices().apply(device).id();
  }

  Proto packet(long timeNs) {
    return new Proto().number(Packet.TIMESTAMP_FIELD_NUMBER, timeNs + relocation.shiftNs());
  }

  void write(Proto packet) {
    interned.moveFreshInto(packet);
    chunks.add(addressed(packet));
  }

  /** A packet without a time. */
  void write(int field, Proto content) {
    write(new Proto().message(field, content));
  }

  Proto addressed(Proto packet) {
    int machine = relocation.machine();
    return (machine == 0 ? packet : packet.number(Packet.MACHINE_ID_FIELD_NUMBER, machine))
        .number(Packet.SEQUENCE_ID_FIELD_NUMBER, id);
  }

  /** Changes whenever an id that was given out may have come to mean something else. */
  int epoch() {
    return epoch;
  }

  /** Takes back an event that a fault cut short, and with it what that had interned. */
  void beginEvent() throws IOException {
    boolean cutShort = inEvent;
    inEvent = true;
    chunks.beginEvent();
    if (cutShort || interned.heapBytes() + (long) TRACK_BYTES * tracks.size() > chunks.tableBytes) {
      clearState();
    }
  }

  void endEvent() {
    inEvent = false;
    chunks.inEvent = false;
  }

  private void clearState() {
    epoch++;
    interned.clear();
    tracks.clear();
    Proto packet =
        new Proto().number(Packet.SEQUENCE_FLAGS_FIELD_NUMBER, Packet.Flag.STATE_CLEARED_VALUE);
    Proto defaults =
        new Proto().number(PacketDefaults.CLOCK_ID_FIELD_NUMBER, ClockId.MONOTONIC_VALUE);
    write(packet.message(Packet.DEFAULTS_FIELD_NUMBER, defaults));
  }

  private void describe(long uuid, Proto track) {
    write(Packet.TRACK_FIELD_NUMBER, track.number(Track.UUID_FIELD_NUMBER, uuid));
  }

  private static Proto clock(int id, long timeNs) {
    return new Proto()
        .number(ClockSnapshot.Clock.ID_FIELD_NUMBER, id)
        .number(ClockSnapshot.Clock.TIMESTAMP_FIELD_NUMBER, timeNs);
  }
}
