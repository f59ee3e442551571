package dev.gpuagent.trace.perfetto;

import dev.gpuagent.trace.model.JavaThread;
import dev.gpuagent.trace.model.ProcessInfo;
import dev.gpuagent.trace.perfetto.Proto.Annotation;
import dev.gpuagent.trace.perfetto.Proto.Clock;
import dev.gpuagent.trace.perfetto.Proto.Packet;
import dev.gpuagent.trace.perfetto.Proto.Track;
import dev.gpuagent.trace.perfetto.Proto.TrackEvent;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One Perfetto packet sequence: its tracks, its interned data and its track events. */
final class SequenceWriter {
  /** Past this many interned entries and tracks, the tables start afresh. */
  static final int MAX_ENTRIES = 50_000;

  /** The same, for few but long names and stacks. */
  static final int MAX_INTERNED_BYTES = 4 << 20;

  final InternWriter interned = new InternWriter();

  final int id;

  private final ChunkWriter chunks;
  private final ProcessInfo process;
  private final int machine;
  private final MessageOut packet = new MessageOut();
  private final MessageOut event = new MessageOut();
  private final MessageOut inner = new MessageOut();
  private final Map<Long, String> threadNames = new HashMap<>();
  private final Map<String, Long> namedTracks = new HashMap<>();

  SequenceWriter(ChunkWriter chunks, ProcessInfo process, int machine) throws IOException {
    this.chunks = chunks;
    this.process = process;
    this.machine = machine;
    id = chunks.newSequenceId();
    // Only once, as Perfetto rejects a snapshot that is older than the one before it.
    if (chunks.isNewMachine(machine)) {
      describeMachine();
    }
    clearState();
    inner.number(Track.PID, process.pid()).text(Track.PROCESS_NAME, process.name());
    describe(process.key(), new MessageOut().message(Track.PROCESS, inner));
  }

  long threadTrack(JavaThread thread) throws IOException {
    long uuid = process.key() + 1 + thread.id();
    if (!thread.name().equals(threadNames.put(thread.id(), thread.name()))) {
      inner.number(Track.PID, process.pid()).number(Track.TID, thread.id());
      inner.text(Track.THREAD_NAME, thread.name());
      describe(uuid, new MessageOut().message(Track.THREAD, inner));
    }
    return uuid;
  }

  /** A track under the process: a counter if it has a unit, else one for slices. */
  long namedTrack(String name, @Nullable String unit) throws IOException {
    Long known = namedTracks.get(name);
    if (known != null) {
      return known;
    }
    // The same in every file of a recording, and apart from the threads' ids.
    long uuid = process.key() - 1 - Integer.toUnsignedLong(name.hashCode());
    MessageOut track = new MessageOut().text(Track.NAME, name).number(Track.PARENT, process.key());
    if (unit != null) {
      track.message(Track.COUNTER, inner.text(Track.COUNTER_UNIT_NAME, unit));
    }
    describe(uuid, track);
    namedTracks.put(name, uuid);
    return uuid;
  }

  /** Starts a track event, which {@link #writeEvent} finishes. */
  MessageOut event(int type, long track) throws IOException {
    return event.number(TrackEvent.TYPE, type).number(TrackEvent.TRACK, track);
  }

  MessageOut event(int type, long track, String category, String name) throws IOException {
    return event(type, track)
        .number(TrackEvent.CATEGORY, interned.categories.id(category))
        .number(TrackEvent.NAME, interned.eventNames.id(name));
  }

  void annotate(String name, long value) throws IOException {
    event.message(TrackEvent.ANNOTATIONS, annotation(name).number(Annotation.INT, value));
  }

  void annotateReal(String name, double value) throws IOException {
    event.message(TrackEvent.ANNOTATIONS, annotation(name).real(Annotation.DOUBLE, value));
  }

  void annotate(String name, @Nullable String value) throws IOException {
    if (value != null) {
      long valueId = interned.values.id(value);
      event.message(TrackEvent.ANNOTATIONS, annotation(name).number(Annotation.STRING, valueId));
    }
  }

  void writeEvent(long timeNs) throws IOException {
    write(timeNs, Packet.TRACK_EVENT, event);
  }

  void write(long timeNs, int field, MessageOut payload) throws IOException {
    packet.number(Packet.TIMESTAMP, timeNs);
    write(field, payload);
  }

  void write(int field, MessageOut payload) throws IOException {
    packet.number(Packet.SEQUENCE_ID, id);
    if (machine != 0) {
      packet.number(Packet.MACHINE_ID, machine);
    }
    interned.moveFreshTo(packet);
    chunks.add(packet.message(field, payload));
  }

  void eventDone() throws IOException {
    if (interned.size() + threadNames.size() > MAX_ENTRIES
        || interned.bytes() > MAX_INTERNED_BYTES) {
      clearState();
    }
    chunks.eventDone();
  }

  private MessageOut annotation(String name) throws IOException {
    return inner.number(Annotation.NAME, interned.annotationNames.id(name));
  }

  private void describeMachine() throws IOException {
    MessageOut snapshot = new MessageOut().number(Clock.SNAPSHOT_PRIMARY, Clock.MONOTONIC);
    inner.number(Clock.ID, Clock.MONOTONIC).number(Clock.TIMESTAMP, process.startNs());
    snapshot.message(Clock.SNAPSHOT_CLOCKS, inner);
    inner.number(Clock.ID, Clock.REALTIME).number(Clock.TIMESTAMP, process.wallClockStartNs());
    write(Packet.CLOCK_SNAPSHOT, snapshot.message(Clock.SNAPSHOT_CLOCKS, inner));
    write(Packet.SYSTEM_INFO, inner.text(Packet.SYSTEM_INFO_MACHINE_NAME, process.host()));
  }

  private void clearState() throws IOException {
    interned.clear();
    threadNames.clear();
    namedTracks.clear();
    packet.number(Packet.SEQUENCE_FLAGS, Packet.STATE_CLEARED);
    write(Packet.DEFAULTS, inner.number(Packet.CLOCK_ID, Clock.MONOTONIC));
  }

  private void describe(long uuid, MessageOut track) throws IOException {
    write(Packet.TRACK_DESCRIPTOR, track.number(Track.UUID, uuid));
  }
}
