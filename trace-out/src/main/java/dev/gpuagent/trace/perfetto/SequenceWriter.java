package dev.gpuagent.trace.perfetto;

import static dev.gpuagent.trace.perfetto.Names.text;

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
import dev.gpuagent.trace.proto.Perfetto.Totals;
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
    final TrackEvent.Builder event = TrackEvent.newBuilder();

    Draft named(String category, String name) {
      event.setCategoryIid(interned.id(Table.CATEGORY, category));
      event.setNameIid(interned.id(Table.EVENT, name));
      return this;
    }

    Draft from(CallPath path) {
      if (path.frames().isEmpty()) {
        return this;
      }
      InternWriter.Stack stack = interned.stack(path);
      event.setCallstackIid(stack.id());
      return with("call_site", stack.site());
    }

    Draft on(Device device) {
      return with("gpu", gpu(device));
    }

    Draft with(String name, long value) {
      annotation(name).setIntValue(value);
      return this;
    }

    Draft with(String name, @Nullable String value) {
      if (value != null) {
        annotation(name).setStringIid(interned.id(Table.VALUE, value));
      }
      return this;
    }

    Draft withJoules(double joules, double errorJoules) {
      return withReal("energy_j", joules).withReal("energy_error_j", errorJoules);
    }

    Draft withReal(String name, double value) {
      annotation(name).setDoubleValue(value);
      return this;
    }

    Draft withStage(@Nullable Task task) {
      return task == null
          ? this
          : with("spark_application", task.application()).with("spark_stage", task.stage());
    }

    Packet.Builder at(long timeNs) {
      return packet(timeNs).setTrackEvent(event);
    }

    void write(long timeNs) {
      SequenceWriter.this.write(at(timeNs));
    }

    void write(long timeNs, Totals.Builder totals) {
      SequenceWriter.this.write(at(timeNs).setTotals(totals));
    }

    void writeSlice(long startNs, long endNs) {
      event.setType(TrackEvent.Type.BEGIN);
      write(startNs);
      event(TrackEvent.Type.END, event.getTrackUuid()).write(endNs);
    }

    private Annotation.Builder annotation(String name) {
      return event.addAnnotationsBuilder().setNameIid(interned.id(Table.ANNOTATION, name));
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
      ClockSnapshot.Builder clocks = ClockSnapshot.newBuilder().setPrimary(ClockId.MONOTONIC);
      clocks.addClocksBuilder().setId(ClockId.MONOTONIC).setTimestamp(process.startNs());
      clocks.addClocksBuilder().setId(ClockId.REALTIME).setTimestamp(process.wallClockStartNs());
      write(Packet.newBuilder().setClockSnapshot(clocks));
      write(
          Packet.newBuilder()
              .setSystemInfo(SystemInfo.newBuilder().setMachineName(text(process.host()))));
    }
    clearState();
    Track.Builder track = Track.newBuilder().setUuid(process.key());
    track.getProcessBuilder().setPid(process.pid()).setName(text(process.name()));
    write(Packet.newBuilder().setTrack(track));
  }

  long threadTrack(JavaThread thread) {
    long uuid = process.key() + 1 + thread.id();
    String before = tracks.put(uuid, thread.name());
    if (!thread.name().equals(before)) {
      epoch += before == null ? 0 : 1;
      Track.Builder track = Track.newBuilder().setUuid(uuid);
      track
          .getThreadBuilder()
          .setPid(process.pid())
          .setTid(thread.id())
          .setName(text(thread.name()));
      write(Packet.newBuilder().setTrack(track));
    }
    return uuid;
  }

  /** A track under the process: a counter if it has a unit, else one for slices. */
  long namedTrack(String name, @Nullable String unit) {
    long uuid = Names.id(process.key(), name);
    if (tracks.put(uuid, name) == null) {
      Track.Builder track = Track.newBuilder().setUuid(uuid).setName(text(name));
      if (unit != null) {
        track.getCounterBuilder().setUnitName(text(unit));
      }
      write(Packet.newBuilder().setTrack(track.setParentUuid(process.key())));
    }
    return uuid;
  }

  Draft event(TrackEvent.Type type, long track) {
    Draft draft = new Draft();
    draft.event.setType(type).setTrackUuid(track);
    return draft;
  }

  Draft onTrack(String name) {
    return event(TrackEvent.Type.INSTANT, namedTrack(name, null));
  }

  /** On the agent's own track. */
  Draft instant(String category, String name) {
    return onTrack("gpuagent").named(category, name);
  }

  int gpu(Device device) {
    return relocation.devices().apply(device).id();
  }

  Packet.Builder packet(long timeNs) {
    return Packet.newBuilder().setTimestamp(timeNs + relocation.shiftNs());
  }

  void write(Packet.Builder packet) {
    interned.moveFreshInto(packet);
    chunks.add(addressed(packet));
  }

  Packet addressed(Packet.Builder packet) {
    int machine = relocation.machine();
    return (machine == 0 ? packet : packet.setMachineId(machine)).setSequenceId(id).build();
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
    Packet.Builder packet = Packet.newBuilder().setSequenceFlags(Packet.Flag.STATE_CLEARED_VALUE);
    write(packet.setDefaults(PacketDefaults.newBuilder().setClockId(ClockId.MONOTONIC)));
  }
}
