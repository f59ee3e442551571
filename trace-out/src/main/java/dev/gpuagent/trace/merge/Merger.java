package dev.gpuagent.trace.merge;

import static dev.gpuagent.model.Text.counted;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.gpuagent.model.CommonClock;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.DeviceFound;
import dev.gpuagent.model.DeviceKey;
import dev.gpuagent.model.EnergyCharge;
import dev.gpuagent.model.Event;
import dev.gpuagent.model.EventVisitor;
import dev.gpuagent.model.PartSink;
import dev.gpuagent.model.ProcessInfo;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.model.SensorSample;
import dev.gpuagent.model.SharedSensor;
import dev.gpuagent.model.Units;
import dev.gpuagent.trace.perfetto.ChunkWriter;
import dev.gpuagent.trace.perfetto.PartSinks;
import dev.gpuagent.trace.perfetto.Relocation;
import dev.gpuagent.trace.perfetto.TraceWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes any number of parts into one trace, on the clock of the first. */
public final class Merger implements PartSinks {
  /** Readers take turns by the chunk, so a long one would run ahead of the other traces. */
  private static final long CHUNK_NS = 1_000_000_000;

  private final ChunkWriter chunks;
  private final PartSinks listeners;
  private final CommonClock clock = new CommonClock();
  private final Map<String, Host> hosts = new HashMap<>();

  /** The latest part of each, as it was written. */
  private final Map<Long, ProcessInfo> recordings = new LinkedHashMap<>();

  private final Set<ProcessInfo> continued = new HashSet<>();
  private long wallClockOffsetNs;
  private long disagreementNs;
  private int openParts;
  private long chunkStartNs;

  /** One machine. Its processes number devices as they like; here each has one id. */
  private static final class Host {
    final int machine;
    final Map<DeviceKey, Device> devices = new LinkedHashMap<>();
    final Map<Device, SharedSensor> sensors = new HashMap<>();

    Host(int machine) {
      this.machine = machine;
    }

    Device device(ProcessInfo process, Device recorded) {
      return devices.computeIfAbsent(
          DeviceKey.of(process, recorded), key -> recorded.withId(devices.size()));
    }
  }

  /** The listeners get each part as it is read. */
  public Merger(ChunkWriter chunks, PartSinks listeners) {
    this.chunks = chunks;
    this.listeners = listeners;
  }

  /** A failure to write, here or in the sink, is an {@link UncheckedIOException}. */
  @Override
  public PartSink begin(ProcessInfo process) {
    if (recordings.isEmpty()) {
      wallClockOffsetNs = process.wallClockOffsetNs();
    }
    long shiftNs = clock.shiftFor(process);
    disagreementNs =
        Math.max(
            disagreementNs, Math.abs(process.wallClockOffsetNs() - shiftNs - wallClockOffsetNs));
    ProcessInfo moved = process.merged(shiftNs, wallClockOffsetNs);
    recordings.put(moved.key(), moved);
    // A reader can start only at a chunk before which all parts have ended.
    if (openParts++ == 0 || moved.startNs() > chunkStartNs + CHUNK_NS) {
      startChunk(moved.startNs());
    }
    return new Part(process, moved, shiftNs);
  }

  @Override
  public void isContinued(ProcessInfo part) {
    continued.add(part);
  }

  /** Its reader finds that out again, unless the rest has been added by then. */
  @Override
  public void lacks(ProcessInfo part, String reason) {}

  /** Call it once every part has ended. */
  public void appendEnergy(List<EnergyCharge> charges) throws IOException {
    Map<Long, List<EnergyCharge>> byRecording =
        charges.stream().collect(groupingBy(EnergyCharge::recording));
    for (ProcessInfo process : recordings.values()) {
      Host host = requireNonNull(hosts.get(process.host()));
      Relocation relocation =
          new Relocation(host.machine, 0, device -> host.device(process, device));
      TraceWriter.appendEnergy(
          chunks, process, relocation, byRecording.getOrDefault(process.key(), List.of()));
    }
  }

  /** What was merged and how well it is aligned, in lines for a terminal. */
  public List<String> summary() {
    int devices = hosts.values().stream().mapToInt(host -> host.devices.size()).sum();
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s on %s, with %s."
            .formatted(
                counted(recordings.size(), "process", "processes"),
                counted(hosts.size(), "host", "hosts"),
                counted(devices, "device", "devices")));
    if (recordings.size() > hosts.size()) {
      lines.add("Processes of one host and boot share a monotonic clock, and are aligned exactly.");
      lines.add(
          "Their readings of the wall clock agree within " + Units.time(disagreementNs) + ".");
    }
    if (hosts.size() > 1) {
      lines.add("Hosts are aligned by their wall clocks, so only as well as those agree.");
      lines.add("A trace cannot show that error: `chronyc tracking` on each host does.");
    }
    return lines;
  }

  private void startChunk(long timeNs) {
    unchecked(chunks::flush);
    chunkStartNs = timeNs;
  }

  private interface Writing {
    void run() throws IOException;
  }

  private static void unchecked(Writing writing) {
    try {
      writing.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a part's events, but of a shared sensor only what this part may say. */
  private final class Part implements PartSink, EventVisitor {
    private final ProcessInfo process;
    private final Host host;
    private final long shiftNs;
    private final TraceWriter writer;
    private final PartSink listener;
    private final List<Device> byRecordedId = new ArrayList<>();
    private int announced;
    private boolean wanted;

    Part(ProcessInfo process, ProcessInfo moved, long shiftNs) {
      this.process = process;
      this.shiftNs = shiftNs;
      host = hosts.computeIfAbsent(process.host(), name -> new Host(hosts.size()));
      writer = new TraceWriter(chunks, moved, new Relocation(host.machine, shiftNs, this::placed));
      listener = listeners.begin(process);
    }

    @Override
    public void accept(Event event) {
      listener.accept(event);
      wanted = true;
      event.visit(this);
      if (wanted) {
        long timeNs = Math.max(event.latestNs(), chunkStartNs - shiftNs) + shiftNs;
        if (timeNs > chunkStartNs + CHUNK_NS) {
          startChunk(timeNs);
        }
        unchecked(() -> writer.write(event));
      }
    }

    /** An id is a position in a list, so the host's other devices are announced too. */
    @Override
    public void on(DeviceFound found) {
      byRecordedId.add(host.device(process, found.device()));
      for (Device device : host.devices.values().stream().skip(announced).toList()) {
        unchecked(() -> writer.write(new DeviceFound(device)));
      }
      announced = host.devices.size();
      wanted = false;
    }

    @Override
    public void on(SensorSample sample) {
      wanted = sensor(sample.device()).admits(this, sample.on(placed(sample.device()), shiftNs));
    }

    /** Written even when refused: this part may speak for the sensor later. */
    @Override
    public void on(SensorInfo info) {
      sensor(info.device()).admits(this, info.on(placed(info.device()), shiftNs));
    }

    @Override
    public void end(boolean complete) {
      host.sensors.values().forEach(sensor -> sensor.leave(this));
      listener.end(complete);
      unchecked(() -> writer.end(complete, continued.remove(process)));
      openParts--;
    }

    private Device placed(Device recorded) {
      return byRecordedId.get(recorded.id());
    }

    private SharedSensor sensor(Device recorded) {
      return host.sensors.computeIfAbsent(placed(recorded), device -> new SharedSensor());
    }
  }
}
