package dev.gpuagent.backends;

import dev.gpuagent.backends.sensors.EnergyMark;
import dev.gpuagent.backends.sensors.NvmlDriver;
import dev.gpuagent.backends.sensors.Sampler;
import dev.gpuagent.backends.sensors.SysfsDriver;
import dev.gpuagent.model.Device;
import dev.gpuagent.model.SensorInfo;
import dev.gpuagent.recorder.Log;
import dev.gpuagent.recorder.Recorder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Numbers the devices of one recording, and has the sensors of the used ones read. */
public final class Devices {

  private final List<Integer> foundThrough = new ArrayList<>();
  private final Set<Device> used = ConcurrentHashMap.newKeySet();
  private final Recorder recorder;
  private final @Nullable Sampler sampler;

  public Devices(Recorder recorder, boolean energy, Log log) {
    this.recorder = recorder;
    this.sampler =
        energy
            ? new Sampler(recorder::offer, log, List.of(new NvmlDriver(), new SysfsDriver()))
            : null;
  }

  /** Gives a device its id. One that another API has shown already keeps the id it has. */
  synchronized Device register(Device found, int api) {
    for (Device known : all()) {
      if (foundThrough.get(known.id()) != api
          && found.uuid() != null
          && found.uuid().equals(known.uuid())) {
        return known;
      }
    }
    foundThrough.add(api);
    return recorder.symbols.add(found);
  }

  public void use(Device device) {
    if (used.contains(device) || !used.add(device)) {
      return;
    }
    if (sampler == null) {
      recorder.offer(
          new SensorInfo(device, System.nanoTime(), 0, 0, "it was turned off with energy=off"));
    } else {
      sampler.read(device);
    }
  }

  List<Device> all() {
    return recorder.symbols.devices();
  }

  Set<Device> used() {
    return used;
  }

  @Nullable EnergyMark mark(Device device, long deadlineNs) {
    return sampler == null ? null : sampler.mark(device, deadlineNs);
  }

  /** Takes the readings that cover the work so far, if the deadline leaves time for them. */
  public void close(long deadlineNs) {
    if (sampler != null) {
      sampler.close(deadlineNs);
    }
  }
}
