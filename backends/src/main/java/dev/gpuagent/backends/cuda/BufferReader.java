package dev.gpuagent.backends.cuda;

import dev.gpuagent.backends.HandleCache;
import dev.gpuagent.backends.cuda.Decoder.Sort;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceQueue;
import dev.gpuagent.model.Extras;
import dev.gpuagent.recorder.DeviceTimer;
import dev.gpuagent.recorder.FlatRecord;
import dev.gpuagent.recorder.RecordSink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands the records of CUPTI's buffers to the {@link Join}, in the recording's own terms. */
final class BufferReader {
  /** Whether the last flush forced out work that was still queued, which has no times yet. */
  boolean flushedUnfinished;

  private final CuptiBuffer buffer;
  private final Decoder decoder;
  private final CuptiClock clock;
  private final Join join;
  private final RecordSink sink;
  private final List<Device> devices;
  private final Consumer<Device> onUse;
  private final Start start;
  private final Map<Integer, Device> byCuptiId = new HashMap<>();
  private final HandleCache<Stream> streams = new HandleCache<>(1024);
  private final FlatRecord record = new FlatRecord();

  // How far it has come with the buffer. After a fault, it goes on with the next record.
  private boolean isSurveyed;
  private int next;
  private int waits;

  /** The recording's first time and first pushed id, and whether another came before it. */
  record Start(long timeNs, long firstId, boolean followsAnother) {}

  /** The ids of a device and a queue. */
  private record Stream(int device, int queue) {}

  BufferReader(
      CuptiBuffer buffer,
      CuptiClock clock,
      Join join,
      RecordSink sink,
      List<Device> devices,
      Consumer<Device> onUse,
      Start start) {
    this.buffer = buffer;
    this.clock = clock;
    this.join = join;
    this.sink = sink;
    this.devices = devices;
    this.onUse = onUse;
    this.start = start;
    decoder = new Decoder(buffer, sink.symbols.kernels);
  }

  /** The buffer has other records now. */
  void rewind() {
    isSurveyed = false;
    next = 0;
  }

  void read(long nowNs) {
    if (!isSurveyed) {
      sink.losses.expect(survey());
      isSurveyed = true;
    }
    while (next < buffer.count) {
      Sort sort = decoder.moveTo(next++);
      if (sort == Sort.OPERATION) {
        addOperation(nowNs);
      } else if (sort == Sort.ALLOCATION) {
        addAllocation(nowNs);
      }
    }
    // Last, as they may go without room.
    while (waits > 0 && next < 2 * buffer.count) {
      if (decoder.moveTo(next++ - buffer.count) == Sort.WAIT) {
        waits--;
        record.clear();
        record.note = decoder.waitNs();
        join.unjoined.add(record, decoder.correlation(), 0, nowNs);
      }
    }
  }

  /** Takes what the other records need, and counts the operations. It may be repeated. */
  private int survey() {
    int operations = 0;
    waits = 0;
    for (int i = 0; i < buffer.count; i++) {
      Sort sort = decoder.moveTo(i);
      operations += sort == Sort.OPERATION ? 1 : 0;
      waits += sort == Sort.WAIT ? 1 : 0;
      if (sort == Sort.LINK) {
        long id = decoder.externalId();
        join.link(decoder.correlation(), id >= start.firstId ? id : 0);
      } else if (sort == Sort.DEVICE) {
        identify(decoder.device(), decoder.uuid());
      }
    }
    return operations;
  }

  private void addOperation(long nowNs) {
    long begin = decoder.start();
    long end = decoder.end();
    boolean hasTimes = begin != 0 && end != 0 && clock.map(begin, end);
    if (hasTimes && start.followsAnother && clock.startNs + clock.durationNs < start.timeNs) {
      sink.losses.expect(-1);
      return;
    }
    record.clear();
    record.startNs = hasTimes ? clock.startNs : nowNs;
    decoder.describeWork(record);
    Stream stream = hasTimes ? stream(decoder.device(), decoder.stream()) : null;
    if (stream == null) {
      boolean unfinished = end == 0 && (begin != 0 || flushedUnfinished);
      record.setExtras(Extras.NONE, 0, 0);
      record.untimedBecause =
          sink.symbols.names.idOf(unfinished ? DeviceTimer.UNFINISHED : "CUPTI gave no timestamps");
    } else {
      record.device = stream.device;
      record.queue = stream.queue;
      record.time(clock.startNs, clock.durationNs);
    }
    join.unjoined.add(record, decoder.correlation(), decoder.otherCorrelation(), nowNs);
  }

  private void addAllocation(long nowNs) {
    Device device = device(decoder.device());
    MemoryChanges.Allocation change = decoder.allocation();
    clock.map(change.time(), change.time());
    if (device != null
        && change.address() != 0
        && !(start.followsAnother && clock.startNs < start.timeNs)) {
      MemoryChanges.describe(change, device, Math.max(start.timeNs, clock.startNs), record);
      join.unjoined.add(record, decoder.correlation(), 0, nowNs);
    }
  }

  private @Nullable Stream stream(int cuptiId, int number) {
    long key = (long) cuptiId << Integer.SIZE | Integer.toUnsignedLong(number);
    Stream stream = streams.get(key);
    Device device = stream == null ? device(cuptiId) : null;
    if (device != null) {
      onUse.accept(device);
      String name = "stream " + Integer.toUnsignedLong(number);
      stream =
          new Stream(
              device.id(), sink.symbols.queues.idOf(new DeviceQueue(device, Cuda.NAME, name)));
      streams.put(key, stream);
    }
    return stream;
  }

  private void identify(int cuptiId, @Nullable UUID uuid) {
    for (Device device : devices) {
      if (uuid != null && uuid.equals(device.uuid())) {
        byCuptiId.put(cuptiId, device);
        streams.clear();
      }
    }
  }

  /** Without a record that says otherwise, CUPTI's id is the ordinal. */
  private @Nullable Device device(int id) {
    return byCuptiId.getOrDefault(id, id >= 0 && id < devices.size() ? devices.get(id) : null);
  }
}
